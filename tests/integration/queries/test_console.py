"""The console's sessions, roles and forms."""

import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote

import httpx
import pytest

from provstore import Client
from provstore.server.console import router
from provstore.server.console.access import ACCESS
from tests.integration.queries.browsing import LABELS, Page, Visitor
from tests.integration.queries.scenario import ANN, TODAY

POSTED = [route.path for route in router.routes if route.methods == {"POST"}]
HOLD = {"ground": "a dispute", "owner": "legal", "review_on": str(TODAY)}
BROWSER = {"Accept": "text/html"}


def test_every_page_needs_a_session(server):
    with httpx.Client(base_url=server.url, headers={"Cookie": "provstore_session=x"}) as stranger:
        for path in ACCESS:
            assert (
                stranger.get(f"/console{path}").headers["location"].startswith("/console/sign-in")
            )
        refused = stranger.post("/console/sign-in", data={"token": "x"}, follow_redirects=True)
        assert "unknown or revoked" in refused.text


def test_every_form_is_guarded(visitor, admin, client_for):
    own = {"form_token": visitor.open("/erase").entries["form_token"]}
    for path in set(POSTED) - {"/console/sign-in"}:
        for fields, headers in [
            ({}, {}),
            (own, {"Sec-Fetch-Site": "same-site"}),
            (own, {"Origin": "http://127.0.0.1:1"}),
        ]:
            reply = visitor.post(path, data=fields, headers=headers)
            assert (reply.status_code, "did not come from" in reply.text) == (403, True), path
    with Visitor(client_for("pat", "privacy")) as other:
        form = other.open("/hold/place")
        assert form.send(subject_ids=ANN, **HOLD, **own).status == 403
    assert admin.holds() == []


def test_the_cookie_is_same_site_and_holds_no_token(admin):
    def sign_in(**headers):
        fields = {"token": admin.token, "next": "//elsewhere.test/console/"}
        return httpx.post(f"{admin.url}/console/sign-in", data=fields, headers=headers)

    reply = sign_in()
    cookie = reply.headers["set-cookie"]
    assert {"HttpOnly", "SameSite=lax", "Path=/console"} <= set(cookie.split("; "))
    assert admin.token not in cookie
    assert reply.headers["location"] == "/console"
    assert "default-src 'none'" in reply.headers["content-security-policy"]
    assert "Secure" in sign_in(**{"X-Forwarded-Proto": "https"}).headers["set-cookie"]
    assert sign_in(**{"Sec-Fetch-Site": "cross-site"}).status_code == 403


def test_a_session_ends_on_signing_out_and_with_its_token(visitor, admin, client_for):
    stolen = httpx.Cookies(visitor.cookies)
    visitor.open().send("Sign out")
    assert httpx.get(f"{admin.url}/console", cookies=stolen).status_code == 303

    pat = client_for("pat", "privacy")
    with Visitor(pat) as revoked:
        admin.revoke_token(pat.whoami().token_id)
        assert "Your session has ended" in revoked.open("/holds").text


def test_a_link_works_once_and_not_when_old_or_as_a_cookie(cli, admin, cypher):
    def opened(link):
        with httpx.Client(follow_redirects=True) as browser:
            return browser.get(link).text

    link, old = cli("console").stdout.strip(), admin.sign_in_link()
    as_cookie = {"provstore_session": link.partition("code=")[2]}
    assert httpx.get(f"{admin.url}/console", cookies=as_cookie).status_code == 303
    assert "<h1>Overview</h1>" in opened(link)
    assert "has been used" in opened(link)
    cypher("MATCH (s:Session {is_link: true}) SET s.ends_at = s.ends_at - duration({minutes: 10})")
    assert "ten minutes old" in opened(old)


ANYONE = {"", "/actions", "/policy", "/receipt-key", "/secret"}
READERS = {"/search", "/object", "/object/picture"}


@pytest.mark.parametrize(
    ("role", "open_to_it"),
    [
        ("worker", set()),
        ("linker", {"/person/link"}),
        ("analyst", {"/cypher"}),
        ("writer", READERS | {"/record"}),
        ("verifier", READERS | {"/quarantine", "/verify"}),
        ("approver", READERS | {"/declassify", "/renew"}),
    ],
)
def test_a_role_opens_its_own_pages_and_is_led_to_no_other(scenario, role, open_to_it):
    token = scenario.app.create_token("someone", role, all_tenants=True).token
    with Client(scenario.app.url, token) as client, Visitor(client) as limited:
        pages = [limited.open(path, id="joint-report") for path in ACCESS]
    opened = [page for page in pages if page.status != 403]
    assert {page.path for page in opened} == ANYONE | open_to_it
    links = {link.partition("?")[0] for page in opened for link in page.links}
    assert links <= {f"/console{page.path}" for page in opened}
    assert bool(opened[0].tree.xpath("//*[@role='search']")) == ("/search" in open_to_it)
    assert not [page.path for page in pages if ANN in page.reply.text]


def test_every_link_leads_to_a_page_and_no_address_or_title_names_a_person(scenario):
    with Visitor(scenario.privacy) as visitor:
        pages = [*visitor.crawl(each=3)]
    assert [(page.url, page.text) for page in pages if page.status != 200] == []
    assert {"/person", "/request", "/sweep/told", "/hold/release"} <= {page.path for page in pages}
    outside = [unquote(link) for page in pages for link in page.links]
    outside += [page.tree.findtext(".//title") or "" for page in pages]
    assert not [each for each in outside if re.search(f"{ANN}|(?<![a-z-])hugo(?!-)", each)]
    # A person's page gives their pseudonym, and a form has it for someone who is erased.
    shown = [page for page in pages if page.path != "/person" and "form" not in page.url.params]
    assert not [
        page.url for page in shown if re.search(r"subj_|`", page.text.split("The Cypher")[0])
    ]


def test_another_tenant_finds_nothing(visitor, admin, client_for, tenant):
    search = visitor.find("lett")
    with Visitor(client_for("admin", "admin", tenant=f"{tenant}-2")) as outsider:
        assert outsider.open("/object", id="letter").status == 404
        assert "Nothing was found" in outsider.find(ANN).text
        assert outsider.get(search.url).status_code == 404
        page = outsider.open("/person", subject_ids=admin.get("letter").subject_ids)
        assert ("Nothing is held" in page.text, ANN in page.text) == (True, False)


def test_a_persons_id_stays_out_of_addresses_and_out_of_the_database(visitor, admin, cypher):
    person = visitor.find(ANN)
    assert person.url.params["subject_ids"] == admin.get("letter").subject_ids[0]
    assert visitor.open("/person", subject_ids=ANN).status == 422
    form = person.follow("Erase…")
    assert form.entries["subject_ids"] == ANN
    assert "would be stored readable" in form.send(reason=f"asked by {ANN}").text
    drafts = cypher("MATCH (draft:Draft) RETURN properties(draft) AS kept")
    assert drafts
    assert ANN not in str(drafts)
    assert form.url.params["form"] not in str(drafts)


def test_each_page_that_shows_own_ids_is_recorded_as_a_reveal(visitor, admin):
    admin.admit(object_id="other", subject_ids=["bob"], **LABELS)
    admin.hold(subject_ids=ANN, **HOLD)
    visitor.open("/policy")
    assert visitor.open("/holds").rows("holds")[0][1] == ANN
    log = admin.query("query-log").records
    reveals = [
        (row["query"], row["asked_by"], row["subject_ids"]) for row in log if row["revealed"]
    ]
    assert reveals == [("/console/holds", "admin", admin.get("letter").subject_ids)]


def test_a_mistake_keeps_the_form_and_is_named_in_its_words(visitor):
    mistaken = visitor.open("/hold/place").send(object_ids="leter", **HOLD).reload()
    assert (mistaken.status, mistaken.entries["ground"]) == (404, "a dispute")
    assert "Objects: There is no object 'leter'. Check the spelling" in mistaken.text
    near = visitor.open("/hold/place").send(subject_ids="Ann@example test", **HOLD)
    assert f"People: 'Ann@example test' is unknown, but looks like '{ANN}'." in near.text
    assert near.send(exact="on").path == "/hold"
    for page in [
        visitor.open("/erase").send(),
        visitor.open("/erase").send(subject_ids=ANN, deadline="soon"),
        visitor.open("/erase").send(object_ids="letter", purposes="marketing"),
        visitor.open("/reclassify").send(object_ids="letter", **{"labels.retention_days": "x"}),
        visitor.open("/query", name="denials").send(**{"$since": "then"}),
    ]:
        (alert,) = page.tree.xpath("//*[@role='alert']")
        assert not re.search(r"`|[a-z]_[a-z]|provstore|Input", alert.text_content())


def test_a_form_that_is_sent_again_does_nothing_twice(visitor, admin):
    form = visitor.open("/token/create")
    with ThreadPoolExecutor() as pool:
        pages = [*pool.map(lambda _: form.send(name=admin.whoami().tenant, roles="writer"), "ab")]
    assert pages[0].text == pages[1].text
    assert [token.name for token in admin.tokens()].count(admin.whoami().tenant) == 1
    assert "You have sent this form already" in form.reload().text


def test_an_ended_session_does_nothing_says_so_and_keeps_the_entries(visitor, admin):
    first, second = visitor.open("/hold/place"), visitor.open("/hold/place")
    search = visitor.open("/search")
    search.send("Sign out")
    assert visitor.sign_in(search.send(text="letter")).path == "/object"
    assert "nothing was done" in second.send(object_ids="letter", **HOLD).text

    visitor.cookies.clear()
    door = first.send(subject_ids=ANN, **HOLD)
    assert (door.path, "nothing was done" in door.text) == ("/sign-in", True)
    again = visitor.sign_in(door)
    assert (again.entries["subject_ids"], admin.holds()) == (ANN, [])
    assert "The hold is placed" in again.send().text


def test_a_browser_gets_pages_for_errors_and_a_program_still_gets_json(visitor):
    assert Page(visitor, visitor.get("/", headers=BROWSER)).text.startswith("Overview")
    for address in ("/consol", "/console/nothing", "/console/ask"):
        page = Page(visitor, visitor.get(address, headers=BROWSER))
        assert (page.status, "no page at this address" in page.text) == (404, True)
    assert visitor.get("/consol").json()["status"] == 404
    large = visitor.open("/requests/upload").send(file=("list.csv", b"x" * 2**20))
    assert (large.status, "too large" in large.text) == (413, True)
    assert visitor.open("/plan", kept="forgotten").status == 404
    assert "over every tenant" in visitor.open("/audit").send().text
    assert "The latest audit was at" in visitor.open().text
