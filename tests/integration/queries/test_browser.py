"""The console in real Chromium."""

import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import unquote

import pytest

from provstore.model.receipts import SignedReceipt
from provstore.server.console.access import ACCESS
from tests.integration.installation import eventually
from tests.integration.queries.browsing import LABELS, Visitor
from tests.integration.queries.tls_proxy import tls_proxy

playwright = pytest.importorskip("playwright.sync_api")
AXE = pytest.importorskip("axe_playwright_python.base").AXE_SCRIPT
expect = playwright.expect

POLICY = """
[sinks.console-archive]
purposes = ["*"]
maximum_sensitivity = "PERSONAL"
minimum_integrity = "UNTRUSTED"
payload = "full"
connector = { kind = "files", root = "%s" }

[sinks.console-debugger]
purposes = ["*"]
maximum_sensitivity = "PERSONAL"
minimum_integrity = "UNTRUSTED"
payload = "full"
diagnostic = true
retention_days = 1
"""
PHONE, DESK = {"width": 390, "height": 800}, {"width": 1280, "height": 800}
ANN = "ann@example.test"
MARKUP = "\"'><img src=x onerror=alert(1)></svg><b>&amp;"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return tmp_path_factory.mktemp("archive")


@pytest.fixture(scope="module")
def server(start_module_server, archive):
    return start_module_server(
        (Path(__file__).parents[2] / "policy.toml").read_text() + POLICY % archive
    )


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

    def note(said):
        if said.type == "error" and "responded with a status of 4" not in said.text:
            complaints.append(said.text)

    with browser.new_context(ignore_https_errors=True) as context:
        context.set_default_timeout(20_000)
        context.on("request", lambda request: urls.append(unquote(request.url)))
        context.on("console", note)
        context.on("dialog", lambda dialog: complaints.append(dialog.message))
        yield context.new_page()
    assert [url for url in urls if ANN in url or "://127.0.0.1:" not in url] == []
    assert complaints == []


def find(page, id_):
    page.get_by_role("searchbox").fill(id_)
    with page.expect_navigation():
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


def click(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).first.click()


@pytest.fixture
def behind_tls(server, tmp_path):
    with tls_proxy(server.url, tmp_path) as url:
        yield url


def test_from_signing_in_to_the_receipt_by_keyboard_alone_behind_a_tls_proxy(
    page, behind_tls, admin, client_for, archive
):
    admin.admit(object_id="letter", subject_ids=[ANN], **LABELS)
    admin.admit(object_id="other-letter", subject_ids=["bob"], **LABELS)
    admin.derive("letter", "summarise", object_id="summary")
    decided = admin.decide("summary", "console-archive", "support", ANN, locators={"summary": "s"})
    (archive / "s").write_text("a summary")
    admin.confirm_copies(decided.decisions[0].copy_id)
    heading = page.get_by_role("heading", level=1)

    page.goto(behind_tls)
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
    expect(heading).to_have_text(ANN)
    press(page, page.get_by_role("link", name="Log a request"))
    tab_to(page, page.get_by_label("Reference"))
    page.keyboard.type("DSR-14")
    press(page, page.get_by_label("What they ask for"), "e")
    press(page, page.get_by_role("button", name="Log the request"))
    expect(heading).to_have_text("DSR-14 open")
    press(page, page.get_by_role("link", name="Erase…"))
    press(page, page.get_by_role("button", name="Dry run"))
    expect(page.locator(".tile", has_text="Objects reached").locator("strong")).to_have_text("2")
    assert admin.get("letter").status == "ACTIVE"
    assert (archive / "s").exists()

    press(page, page.get_by_role("checkbox"), "Space")
    press(page, page.get_by_role("button", name="Erase now"))
    expect(page.get_by_role("status")).to_have_text("The erasure is in force.")
    assert admin.wait(admin.get_request("DSR-14").sweeps[0].sweep_id).state == "complete"
    assert not (archive / "s").exists()
    assert [admin.get(id_).status for id_ in ("summary", "other-letter")] == ["ERASED", "ACTIVE"]

    with page.expect_download() as download:
        press(page, page.get_by_role("link", name="Download the receipt"))
    assert download.value.suggested_filename == "receipt-DSR-14.json"
    receipt = SignedReceipt.model_validate_json(download.value.path().read_bytes()).receipt
    assert (receipt.state, receipt.sinks[0].verified_absent) == ("complete", 1)
    assert page.url.startswith(behind_tls)
    assert [cookie["secure"] for cookie in page.context.cookies()] == [True]


def test_back_reload_and_an_ended_session_lose_nothing_and_repeat_nothing(page, admin):
    admin.admit(object_id="letter", subject_ids=[ANN], **LABELS)
    page.goto(admin.sign_in_link())
    find(page, "lett")
    click(page, "letter", "link")
    page.go_back()
    expect(page.get_by_label("Anything")).to_have_value("lett")

    click(page, "Cypher", "link")
    for number in (111, 222):
        page.get_by_label("Query").fill(f"RETURN {number} AS n")
        click(page, "Run")
    page.go_back()
    expect(page.locator("#cypher td")).to_have_text("111")

    page.goto(f"{admin.url}/console/erase")
    page.get_by_label("Reason").fill("asked by letter")
    click(page, "Holds", "link")
    page.go_back()
    page.get_by_label("Person").fill(ANN)
    click(page, "Dry run")
    page.reload()
    page.go_back()
    expect(page.get_by_label("Person")).to_have_value(ANN)
    expect(page.get_by_label("Reason")).to_have_value("asked by letter")

    page.go_forward()
    page.get_by_role("checkbox").check()
    page.context.clear_cookies()
    click(page, "Erase now")
    expect(page.get_by_role("alert")).to_contain_text("nothing was done")
    page.get_by_label("Token").fill(admin.token)
    click(page, "Sign in")
    assert admin.sweeps().sweeps == []
    click(page, "Erase now")
    page.reload()
    page.go_back()
    expect(page.get_by_role("status")).to_contain_text("You have sent this form already")
    assert len(admin.sweeps().sweeps) == 1


def every_page(admin, visitor):
    """Each page, with something on it."""
    yesterday = datetime.now(UTC).date() - timedelta(1)
    admin.admit(object_id="letter", subject_ids=[ANN], **LABELS)
    admin.admit(object_id="other", subject_ids=["bob"], **LABELS)
    admin.record([{"parent_ids": ["letter"], "transform": "summarise"}] * 30)
    admin.link(ANN, "visitor-77")
    for sink in ("model", "case-memory", "trace"):
        admin.decide(["letter", "other"], sink, "complaint-investigation", [ANN, "bob"])
    admin.decide("other", "vault", "support", "bob", locators={"other": "shelf"})
    hold = admin.hold(subject_ids=ANN, ground="a dispute", owner="legal", review_on=yesterday)
    window = admin.open_window("console-debugger", "INC-1", datetime.now(UTC) + timedelta(hours=1))
    restriction = admin.sweep("restrict", object_ids="other", reference="DSR-1", deadline=yesterday)
    erasure = admin.erase("bob", reference="DSR-1")
    person = {"subject_ids": admin.get("letter").subject_ids[0]}
    terms = {
        "/request": {"id": "DSR-1"},
        "/sweep/lift": {"id": restriction.sweep_id},
        "/sweep": {"id": erasure.sweep_id, "sink": "model"},
        "/hold": {"id": hold.hold_id},
        "/person/unlink": {"subject_ids": admin.query("links").rows[0][:2]},
        "/object": {"id": "letter"},
        "/unaccounted": {"sink": "vault"},
        "/window": {"id": window.window_id},
        "/token": {"id": admin.whoami().token_id},
        "/query": {"name": "holdings"},
    }
    pages = {
        path: visitor.open(path, **next((terms[p] for p in terms if path.startswith(p)), person))
        for path in ACCESS
    }
    rows = f"Reference,Person,Right\nA-1,{ANN},access\n".encode()
    results = [
        pages["/erase"].send(),
        pages["/answer"].send(),
        pages["/requests/upload"].send(file=("list.csv", rows)),
        pages["/import"].send(file=("own.json", pages["/export"].send().reply.content)),
        pages["/policy/compare"].send(file=("policy.toml", b"# No sinks.")),
        pages["/token/create"].send(name="someone", roles="writer"),
        pages["/query"].send(**{"$subject_ids": ANN}),
        *(pages[path].send() for path in ("/connectors", "/audit", "/cypher", "/hold/place")),
    ]
    pages |= {page.path: page for page in results}
    assert [path for path, page in pages.items() if page.status != 200] == ["/hold/place"]
    return [page for page in pages.values() if page.is_html]


def faults_of(page, html=None):
    """Pages run no script, so `html` can take the place of the open one, and axe be loaded once."""
    return page.evaluate(
        """async html => {
            if (html) {
                const other = new DOMParser().parseFromString(html, "text/html");
                [document.title, document.body] = [other.title, other.body];
            }
            const {violations} = await axe.run({resultTypes: ["violations"], preload: false});
            const isWider = document.documentElement.scrollWidth > innerWidth;
            return violations.map(each => `${each.id}: ${each.nodes[0].html}`)
                .concat(isWider ? ["wider than the screen"] : []);
        }""",
        html,
    )


def test_every_page_is_accessible_and_fits_a_phone(page, admin, long_run):
    with Visitor(admin) as visitor:
        pages = [*every_page(admin, visitor), visitor.open("/sign-in"), visitor.open("/nowhere")]
    page.goto(admin.sign_in_link())
    page.evaluate(AXE)
    for size in [PHONE, DESK] if long_run else [PHONE]:
        page.set_viewport_size(size)
        faults = {each.path: faults_of(page, each.reply.text) for each in pages}
        assert {path: found for path, found in faults.items() if found} == {}
    assert "image-alt: <img>" in faults_of(page, "<img>")


def test_alarms_rechecks_and_diagnostic_windows_are_worked_from_the_console(admin, archive):
    admin.admit(object_id="letter", subject_ids=[ANN], **LABELS)
    decided = admin.decide("letter", "console-archive", "support", ANN, locators={"letter": "lost"})
    admin.confirm_copies(decided.decisions[0].copy_id)
    with Visitor(admin) as visitor:
        end = f"{datetime.now(UTC) + timedelta(hours=1):%Y-%m-%dT%H:%M}"
        opened = visitor.open("/window/open").send(
            sink="console-debugger", incident="I-7", ends_at=end
        )
        kept = admin.decide("letter", "console-debugger", "support", ANN, locators={"letter": "t"})
        key = visitor.open("/window/read").send(copy_id=kept.decisions[0].copy_id)
        assert kept.decisions[0].encryption_key in key.text
        opened.follow("Close…").send()
        assert [row["open"] for row in admin.query("diagnostic-windows").records] == [False]

        sweep_id = admin.erase(ANN).sweep_id
        eventually(lambda: admin.unaccounted("console-archive"))
        alarm = visitor.open().follow("Look into it")
        assert alarm.rows("unaccounted")[0][:2] == ["lost", "unaccounted"]
        alarm.send(statement="It was never written.")
        assert admin.unaccounted("console-archive") == []

        (archive / "lost").write_text("restored")
        visitor.open("/sweep/recheck", id=sweep_id).send()
        eventually(lambda: not (archive / "lost").exists())


def test_on_a_phone_the_picture_keeps_its_size_and_starts_at_its_own_object(page, admin):
    sources = [f"https://example.test/runs/7/a-long-name-{n}/of-an-input.csv" for n in range(4)]
    admin.record([{"object_id": id_, "subject_ids": [ANN], **LABELS} for id_ in sources])
    admin.derive(sources, "join", object_id="joined")
    page.set_viewport_size(PHONE)
    page.goto(admin.sign_in_link())
    find(page, "joined")
    own = page.locator(".picture a", has_text="joined").first
    page.locator(".picture").scroll_into_view_if_needed()
    expect(own).to_be_in_viewport(ratio=1)
    assert own.bounding_box()["width"] > 200


@pytest.mark.long_only
def test_each_object_of_a_real_workflow_has_a_readable_page(page, admin, public_data):
    labels = {"sensitivity": "INTERNAL", "purposes": ["*"], "allowed_sinks": ["*"]}
    admin.import_prov(public_data / "prov/taverna/provbench_2476_version_1.prov.ttl", **labels)
    page.set_viewport_size(PHONE)
    page.goto(admin.sign_in_link())
    click(page, "Search", "link")
    links = page.locator("#objects a.id").evaluate_all("links => links.map(link => link.href)")
    assert len(links) > 5
    for link in links:
        page.goto(link)
        page.evaluate(AXE)
        titles = page.locator(".envelope svg > text:first-child").all_text_contents()
        assert (len(set(titles)), faults_of(page)) == (len(titles), [])


def test_an_access_answer_is_shown_with_its_own_style(page, admin):
    admin.admit(object_id="letter", subject_ids=[ANN], **LABELS)
    page.goto(admin.sign_in_link())
    find(page, ANN)
    click(page, "Access answer…", "link")
    click(page, "Prepare the answer")
    click(page, "Read and print", "link")
    expect(page.locator("body")).to_contain_text(ANN)
    assert page.evaluate("document.styleSheets[0].cssRules.length") > 0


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
    page.get_by_role("link", name="..", exact=True).first.click()
    page.locator(".picture a", has_text="step").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text(f"{MARKUP} object")
    shows("step", "reason")
    find(page, sweep.sweep_id)
    expect(page.get_by_role("link", name="Lift…")).to_be_visible()
    shows("reason")
    page.get_by_role("link", name="Holds", exact=True).click()
    shows("ground", "reason")
    find(page, f"{MARKUP} nothing")
    shows("nothing")
    page.get_by_role("link", name="Cypher").click()
    page.get_by_label("Other parameters").fill(f"text=</textarea>{MARKUP} value")
    page.locator("[name=query]").fill(f"RETURN $text AS `{MARKUP} column`")
    page.get_by_role("button", name="Run").click()
    shows("value", "column")
