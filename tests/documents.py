"""A self-contained HTML document in real Chromium."""

import shutil
from contextlib import contextmanager

import pytest

PHONE = {"width": 390, "height": 800}


@contextmanager
def opened(html):
    """On a phone. Fails the test if the document loads anything."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        page, loaded = driver.chromium.launch(executable_path=chromium).new_page(viewport=PHONE), []
        page.on("request", lambda request: loaded.append(request.url))
        page.set_content(html)
        yield page
    assert loaded == []


def overflowing(page):
    """The text of whatever is wider than its place."""
    wide = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.innerText)"
    return page.eval_on_selector_all("html, th, td, dd", wide)


def barriers(page):
    """What axe's rules of accessibility find."""
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    return [violation["id"] for violation in axe.run(page).response["violations"]]
