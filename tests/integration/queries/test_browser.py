"""The console in real Chromium."""

import shutil
from urllib.parse import unquote

import pytest

from provstore.model.receipts import SignedReceipt

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

POLICY = """
[sinks.console-archive]
purposes = ["*"]
maximum_sensitivity = "PERSONAL"
minimum_integrity = "UNTRUSTED"
payload = "full"
connector = { kind = "files", root = "%s" }
"""
ANN = "ann@example.test"
MARKUP = "\"'><img src=x onerror=alert(1)></svg><b>&amp;"
LABELS = {"sensitivity": "PERSONAL", "purposes": ["*"], "allowed_sinks": ["*"], "retention_days": 9}


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return tmp_path_factory.mktemp("archive")


@pytest.fixture(scope="module")
def server(start_module_server, archive):
    return start_module_server(POLICY % archive)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=20_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, server):
    """Fails the test if a page asks another host, puts Ann in a URL, or has anything blocked."""
    urls, complaints = [], []
    with browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(20_000)
        page.on("request", lambda request: urls.append(unquote(request.url)))
        page.on("console", lambda said: said.type == "error" and complaints.append(said.text))
        page.on("dialog", lambda dialog: complaints.append(dialog.message))
        yield page
    assert [url for url in urls if ANN in url or not url.startswith(server.url)] == []
    assert complaints == []


def find(page, id_):
    page.get_by_role("searchbox").fill(id_)
    page.keyboard.press("Enter")


def tab_to(page, locator):
    locator.wait_for()
    for _ in range(100):
        if locator.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail("the keyboard cannot reach it")


def press(page, locator, key="Enter"):
    tab_to(page, locator)
    page.keyboard.press(key)


def test_from_signing_in_to_the_receipt_by_keyboard_alone(page, admin, client_for, archive):
    admin.admit(object_id="letter", subject_ids=[ANN], **LABELS)
    admin.admit(object_id="other-letter", subject_ids=["bob"], **LABELS)
    admin.derive("letter", "summarise", object_id="summary")
    decided = admin.decide("summary", "console-archive", "support", ANN, locators={"summary": "s"})
    (archive / "s").write_text("a summary")
    admin.confirm_copies(decided.decisions[0].copy_id)
    heading = page.get_by_role("heading", level=1)

    page.goto(f"{admin.url}/console")
    tab_to(page, page.get_by_label("Token"))
    page.keyboard.type(client_for("pat", "privacy").token + "\n")
    tab_to(page, page.get_by_role("searchbox"))
    page.keyboard.type(ANN + "\n")
    expect(heading).to_have_text(ANN)

    press(page, page.get_by_role("link", name="letter", exact=True))
    press(page, page.locator(".picture a", has_text="summarise"))
    expect(heading).to_contain_text("summary")
    expect(page.locator(".picture")).to_contain_text("1 copy")
    press(page, page.locator("dd a").first)

    press(page, page.get_by_role("link", name="Erase…"))
    tab_to(page, page.get_by_label("Reference"))
    page.keyboard.type("DSR-14\n")
    expect(page.locator(".tile", has_text="Objects reached").locator("strong")).to_have_text("2")
    assert admin.get("letter").status == "ACTIVE"
    assert (archive / "s").exists()

    press(page, page.get_by_role("checkbox"), "Space")
    press(page, page.get_by_role("button", name="Erase now"))
    expect(heading).to_have_text("DSR-14 complete")
    assert not (archive / "s").exists()
    assert [admin.get(id_).status for id_ in ("summary", "other-letter")] == ["ERASED", "ACTIVE"]

    with page.expect_download() as download:
        press(page, page.get_by_role("link", name="Download the receipt"))
    assert download.value.suggested_filename == "receipt-DSR-14.json"
    receipt = SignedReceipt.model_validate_json(download.value.path().read_bytes()).receipt
    assert (receipt.state, receipt.sinks[0].verified_absent) == ("complete", 1)


def test_markup_in_ids_transforms_and_reasons_shows_as_text(page, admin):
    admin.admit(object_id="..", subject_ids=[f"{MARKUP} person"], **LABELS)
    admin.derive("..", f"{MARKUP} step", object_id=f"{MARKUP} object")
    admin.hold(object_ids="..", ground=f"{MARKUP} ground", owner="legal", review_on="2030-01-01")
    sweep = admin.sweep("restrict", object_ids="..", reason=f"{MARKUP} reason", reference=MARKUP)

    def shows(*endings):
        for ending in endings:
            expect(page.locator("main")).to_contain_text(f"{MARKUP} {ending}")
        assert page.locator("main img, b").count() == 0

    page.goto(admin.sign_in_link())
    find(page, f"{MARKUP} person")
    shows("person", "object", "step")
    page.get_by_role("link", name="..", exact=True).click()
    page.locator(".picture a", has_text="step").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text(f"{MARKUP} object")
    shows("step", "reason")
    find(page, sweep.sweep_id)
    expect(page.get_by_role("button", name="Lift the restriction")).to_be_visible()
    shows("reason")
    page.get_by_role("link", name="Holds").click()
    shows("ground", "reason")
    find(page, f"{MARKUP} nothing")
    shows("nothing")
    page.get_by_role("link", name="Cypher").click()
    page.get_by_label("Other parameters").fill(f"text=</textarea>{MARKUP} value")
    page.locator("[name=query]").fill(f"RETURN $text AS `{MARKUP} column`")
    page.get_by_role("button", name="Run").click()
    shows("value", "column")
