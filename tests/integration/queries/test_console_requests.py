"""An officer answers each kind of request in the console. The API's replies are the judge."""

import asyncio
from datetime import timedelta

import pytest

from provstore.errors import Conflict
from provstore.server.service import journal
from provstore.server.service.sweeps.requests import recovery
from provstore.server.store import open_store
from tests.integration.installation import eventually
from tests.integration.queries.browsing import LABELS, Visitor
from tests.integration.queries.scenario import ANN, TODAY

LIST = """Requests of week 1
Ref;Customer ID;Type;Received
A-1;ann@example.test;Delete;{day}
A-2;bob;;{day}
"""


def log(visitor, right, reference="DSR-1", **terms):
    form = visitor.open("/request/log")
    return form.send(reference=reference, right=right, **{"subject_ids": ANN} | terms)


def tiles(page):
    return {tile[0].text: (tile[1].text, tile[2].text) for tile in page.tree.find_class("tile")}


def keep(admin, object_id, sink, locator):
    decided = admin.decide(object_id, sink, "support", ANN, locators={object_id: locator})
    admin.confirm_copies(decided.decisions[0].copy_id)


def test_an_erasure_from_its_logging_to_the_last_recipient_and_a_readmission(visitor, admin):
    admin.decide("letter", "model", "support", ANN)
    keep(admin, "letter", "vault", "=shelf")
    plan = log(visitor, "erasure", regulation="GDPR").follow("Erase…").send()
    assert "Tick this box" in plan.send().text
    assert admin.get("letter").status == "ACTIVE"
    sweep = plan.send(understood="on")
    copies = visitor.open("/sweep/copies", id=sweep.url.params["id"]).follow("Download CSV")
    assert "vault,'=shelf,pending" in copies.reply.text
    assert "Close…" not in sweep.follow("DSR-1").text

    sweep = sweep.follow("Attest…").send(statement="Shredded.")
    assert sweep.rows("attestations")[0][:4] == ["vault", "1", "Shredded.", "admin"]
    assert admin.get_request("DSR-1").state == "open"
    visitor.open().follow("Mark as told…").send()
    assert sweep.reload().rows("recipients")[0][-1].endswith("by admin")
    assert admin.get_request("DSR-1").state == "answered"
    assert "Nothing is due" in visitor.open().text

    visitor.find(ANN).follow(ANN).follow("Readmit them…").send()
    assert admin.admit(subject_ids=[ANN], **LABELS).status == "ACTIVE"


def test_one_erasure_that_is_confirmed_in_several_tabs_is_one_sweep(visitor, admin):
    first, second = (visitor.open("/erase").send(subject_ids=ANN) for _ in range(2))
    copy_of_first = visitor.open("/plan", kept=first.url.params["kept"])
    assert first.follow("Edit").send(subject_ids="bob").path == "/plan"
    results = [tab.send(understood="on") for tab in (first, first, copy_of_first, second)]
    (sweep,) = admin.sweeps().sweeps
    assert {page.url.params["id"] for page in results} == {sweep.sweep_id}
    assert admin.get("letter").status == "ERASED"
    assert "Erase now" not in first.reload().text


def test_several_people_are_not_taken_for_one(visitor, admin):
    admin.admit(object_id="other", subject_ids=["bob"], **LABELS)
    refused = visitor.open("/erase").send(subject_ids=f"{ANN}\nbob")
    assert "may be several people" in refused.text
    assert tiles(refused.send(one_person="on"))["Objects reached"][0] == "2"
    log(visitor, "erasure")
    assert "another person's" in log(visitor, "erasure", subject_ids="bob").text
    for work in ("/erase", "/answer"):
        wrong = visitor.open(work, reference="DSR-1").send(subject_ids="bob")
        assert "is another person's" in wrong.text
    for work in (admin.erase, admin.access_answer):
        with pytest.raises(Conflict, match="another person's"):
            work("bob", reference="DSR-1")
    request = admin.get_request("DSR-1")
    assert (request.sweeps, request.answered_at) == ([], None)


def test_a_request_for_access_is_answered_with_the_document_that_the_api_gives(visitor, admin):
    ready = log(visitor, "access").follow("Prepare an access answer…").send(addressee="Ann Li")
    sent, own = (
        ready.follow("Download the answer").reply,
        admin.access_answer(ANN, addressee="Ann Li"),
    )
    assert own.file_name in sent.headers["content-disposition"]
    differing = set(sent.text.splitlines()) ^ set(own.html.splitlines())
    assert len(differing) <= 6, "only the lines with its reference, number and time"
    assert ready.reload().follow("Read and print").reply.text == sent.text
    request = admin.get_request("DSR-1")
    assert (request.state, len(request.reports)) == ("answered", 1)


def test_a_restriction_and_an_objection_are_carried_out_and_lifted(visitor, admin):
    log(visitor, "objection").follow("Stop a purpose…").send(purposes="marketing, ads").send()
    log(visitor, "restriction", "DSR-2").follow("Restrict…").send().send()
    letter = admin.get("letter")
    assert (letter.status, letter.withdrawn_purposes) == ("RESTRICTED_USE", ["ads", "marketing"])
    assert [each.state for each in admin.requests().requests] == ["answered"] * 2
    for _ in range(2):
        visitor.find(ANN).follow("Lift…").send()
    letter = admin.get("letter")
    assert (letter.status, letter.withdrawn_purposes) == ("ACTIVE", [])


def test_a_correction_asks_about_copies_and_lists_what_to_rebuild(visitor, admin):
    admin.derive("letter", "summarise", object_id="summary")
    keep(admin, "letter", "vault", "row-1")
    labels = {"sensitivity": "PERSONAL", "purposes": "*", "allowed_sinks": "*"}
    visitor.open("/record").send(object_id="right", subject_ids=ANN, retention_days="9", **labels)
    form = log(visitor, "rectification").follow("Correct data…")
    asked = form.send(object_ids="letter", replacement_id="right")
    assert "Copies of the wrong objects: The old object has a copy in vault" in asked.text
    sweep = asked.send(in_place="true").send(understood="on")
    assert (sweep.rows("rebuild"), admin.get("letter").status) == ([["summary"]], "REVOKED")
    assert admin.get_request("DSR-1").state == "answered"


def test_a_request_is_extended_corrected_refused_and_reopened_with_its_history(visitor, admin):
    admin.admit(subject_ids=["bob"], **LABELS)
    page = log(visitor, "erasure", "<DSR-1>", regulation="GDPR", subject_ids="bob")
    first = admin.get_request("<DSR-1>").deadline
    page = page.follow("Extend…").send(grounds="Three archives.")
    assert "Extend…" not in page.text
    page = page.follow("Correct its details…").send(subject_ids=ANN, grounds="The wrong person.")
    assert page.follow("Erase…").entries["subject_ids"] == ANN
    refusing = page.follow("Refuse…").send(grounds=f"{ANN} must be kept.")
    assert "would be stored readable" in refusing.text
    page = refusing.send(grounds="A legal duty.").follow("Reopen…").send(grounds="Appealed.")
    page = page.follow("Close…").send(grounds="Done by post.")
    steps = ["Logged", "Extended", "Corrected", "Refused", "Reopened", "Closed"]
    assert [row[1] for row in page.rows("history")] == steps
    request = admin.get_request("<DSR-1>")
    assert (request.state, request.deadline > first) == ("closed", True)


def test_the_journal_brings_back_who_made_a_request(visitor, admin, cypher, tenant, server):
    log(visitor, "erasure")
    cypher("MATCH (request:Request {tenant: $tenant}) DETACH DELETE request", tenant=tenant)

    async def repeat():
        async with open_store(server.settings) as store:
            for entry in journal.open_file(store, may_create=False).entries:
                if entry.caller.tenant == tenant:
                    await recovery.repeat(store, entry.caller, entry)

    asyncio.run(repeat())
    assert visitor.open("/requests").rows("requests")[0][:3] == ["DSR-1", ANN, "erasure"]
    assert ANN not in server.settings.journal_path.read_text()


def test_a_list_is_logged_whole_or_not_at_all_and_only_once(visitor, admin):
    def upload(text, **terms):
        return visitor.open("/requests/upload").send(file=("week.csv", text.encode()), **terms)

    unclear = upload(LIST.format(day="01/02/2026"), right="access", regulation="GDPR")
    assert ("could be 2 January 2026 or" in unclear.text, "Log 2" in unclear.text) == (True, False)
    twice = upload(LIST.format(day="") + "A-1;bob;access;\nA-4;Ann@example test;access;\n")
    notes = {row[0]: row[-1] for row in twice.rows("rows")}
    assert notes["4"].startswith("Right: This must be one of")
    assert ("Row 3 has it too" in notes["5"], "looks like" in notes["6"]) == (True, True)
    assert admin.requests().requests == []

    checked = unclear.follow("upload it again").send(date_order="dmy")
    assert checked.rows("rows")[1][-1] == "Nothing is held under this id."
    assert [row[:3] for row in checked.send().rows("requests")][-1] == ["A-1", ANN, "erasure"]
    logged = {(r.reference, r.right, str(r.deadline)) for r in admin.requests().requests}
    assert logged == {("A-1", "erasure", "2026-03-01"), ("A-2", "access", "2026-03-01")}
    again = upload(LIST.format(day="2026-02-01"), right="access")
    assert [row[-2] for row in again.rows("rows")] == ["logged before"] * 2


def test_the_overview_lists_every_duty_and_counts_objects_once(scenario):
    with Visitor(scenario.privacy) as visitor:
        page = visitor.open()
    assert [row[:2] for row in page.rows("requests")] == [["DSR-c", "carl"], ["DSR-h", "hugo"]]
    assert page.rows("recipients")[0][::5] == ["model", "10 days overdue"]
    assert [row[1:3] for row in page.rows("holds")] == [["hugo", "–"], ["–", "joint-report"]]  # noqa: RUF001
    assert ["index", "failed", "1", "the store is read-only"] in [
        r[:4] for r in page.rows("copies")
    ]
    assert {row[1]: row[2:4] for row in page.rows("denials")}["subject-out-of-scope"] == ["2", "1"]
    assert tiles(page)["Holds to review"] == ("2", "1 overdue")


def test_a_recipient_who_is_late_to_be_told_shows_though_no_request_is_open(visitor, admin):
    admin.decide("letter", "model", "support", ANN)
    admin.wait(admin.erase(ANN, deadline=TODAY - timedelta(13)))
    page = visitor.open()
    assert "Nothing is due" not in page.text
    assert page.rows("recipients")[0][-2] == "13 days overdue"


def test_a_settled_request_is_due_again_once_it_has_a_recipient_to_tell(visitor, admin, cypher):
    admin.admit(object_id="chat", subject_ids=["visitor-77"], **LABELS)
    admin.decide("chat", "model", "support", "visitor-77")
    admin.wait(admin.sweep("restrict", subject_ids=ANN, reference="DSR-1"))
    unsettled = "MATCH (request:Request {unsettled_in: $tenant}) RETURN request.reference"
    eventually(lambda: not cypher(unsettled, tenant=admin.whoami().tenant))
    visitor.find(ANN).follow("Link another…").send(aliases="visitor-77")
    assert visitor.open().rows("requests")[0][::5] == ["DSR-1", "model to be told"]
    assert [each.reference for each in admin.requests(unanswered=True).requests] == ["DSR-1"]


def test_a_hold_shows_on_what_it_blocks_and_its_release_says_what_follows(visitor, admin):
    admin.derive("letter", "summarise", object_id="summary")
    terms = {"ground": "a dispute", "owner": "legal", "review_on": str(TODAY)}
    visitor.find(ANN).follow("Hold…").send(**terms)
    assert visitor.find("summary").rows("holds")[0][:2] == ["a dispute", ANN]
    sweep = visitor.open("/sweep", id=admin.erase(ANN, reference="DSR-1").sweep_id)
    visitor.open().follow("Keep…").send(review_on=str(later := TODAY + timedelta(90)))
    assert [(hold.review_on, bool(hold.released_at)) for hold in admin.holds()] == [
        (later, False),
        (TODAY, True),
    ]
    assert admin.get_sweep(sweep.url.params["id"]).held_envelope_count == 2
    release = sweep.reload().follow("Release…", within="holds")
    assert release.rows("waiting")[0][:3] == ["Erasure", "DSR-1", ANN]
    release.send()
    assert admin.wait(sweep.url.params["id"]).state == "complete"
