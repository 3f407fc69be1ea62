"""Erasure through the server's own worker, judged by what the stores still show."""

from datetime import UTC, date, datetime

import pytest

from provstore.errors import Conflict, Forbidden, InvalidRequest, NotFound, SubjectBlocked
from tests.integration.installation import PUBLIC, eventually


def test_one_source_in_three_stores_is_cleared_from_each(app, admin):
    letter = app.source("ann")
    app.keep("archive", letter)
    app.keep("index", admin.derive(letter, "embed"))
    app.keep("cache", admin.derive(letter, "extract-facts"))
    receipt = admin.receipt(app.finish(admin.erase("ann"))).receipt
    assert app.readable() == set()
    assert [[copy.outcome for copy in sink.copies] for sink in receipt.sinks] == [
        ["verified_absent"]
    ] * 3


def test_none_of_2501_copies_remains(app, admin):
    app.keep("index", *app.children(app.source("ann"), 2_501))
    assert app.finish(admin.erase("ann")).sinks[0].verified_absent == 2_501
    assert app.readable() == set()


def test_every_copy_of_one_object_goes(app, admin):
    letter = app.source("ann")
    for role in ("archive", "archive", "cache"):
        app.keep(role, letter)
    assert sum(sink.verified_absent for sink in app.finish(admin.erase("ann")).sinks) == 3
    assert app.readable() == set()


def test_bystanders_survive_and_an_empty_selector_is_refused(app, admin, http, client_for):
    app.keep("archive", app.source("ann"))
    bystander = app.source("ann2")
    kept = app.keep("archive", bystander)
    for selector in ({}, {"subject_ids": []}, {"subject_ids": [" "]}, {"object_ids": []}):
        assert http.post("/v1/sweeps", json={"kind": "erase", **selector}).status_code == 422
    assert admin.erase("*").state == "no_match"
    assert client_for("other", "admin", tenant="elsewhere").erase("ann2").state == "no_match"
    app.finish(admin.erase("ann"))
    assert (app.readable(), app.statuses(bystander)) == (kept, ["ACTIVE"])


def test_a_plan_lists_the_impact_and_changes_nothing(app, admin):
    ann, bob, evidence = app.source("ann"), app.source("bob"), app.source("ann")
    shared = admin.derive([ann, bob], "summarise")
    kept = app.keep("archive", shared)
    app.keep("model", ann)
    app.hold(object_ids=evidence)
    plan = admin.erase(["ann", "ann@example.test"], dry_run=True)
    assert set(plan.impact.object_ids) == {e.object_id for e in (ann, evidence, shared)}
    assert plan.impact.model_dump(exclude={"object_ids"}) == {
        "held_ids": [evidence.object_id],
        "kept_ids": [],
        "revoked_ids": [],
        "rebuild_ids": [shared.object_id],
        "other_subject_ids": bob.subject_ids,
        "sinks_without_connector": [app.estate.sink("model")],
    }
    assert (plan.state, plan.unmatched_subject_ids) == ("planned", plan.subject_ids[1:])
    assert (app.readable(), app.statuses(ann, shared)) == (kept, ["ACTIVE"] * 2)
    assert admin.sweeps().sweeps == []


def test_a_shared_summary_is_erased_and_listed_for_rebuilding(app, admin):
    ann, bob = app.source("ann"), app.source("bob")
    shared = admin.derive([ann, bob], "summarise")
    app.keep("archive", shared)
    kept = app.keep("archive", bob)
    sweep = admin.get_sweep(app.finish(admin.erase("ann")), impact=True)
    assert sweep.impact.rebuild_ids == [shared.object_id]
    assert (app.readable(), app.statuses(shared, bob)) == (kept, ["ERASED", "ACTIVE"])


def test_erasure_reaches_cached_answers_later_turns_and_mentions(app, admin):
    turns = [app.source("bob", mentioned_ids=["ann"])]
    for _ in range(12):
        turns.append(admin.derive([turns[-1], admin.admit(**PUBLIC)], "reply"))
    app.keep("cache", *turns)
    app.finish(admin.erase("ann"))
    assert (app.readable(), set(app.statuses(*turns))) == (set(), {"ERASED"})


def test_completion_waits_for_a_registered_write(app, admin):
    copies = app.register("archive", app.source("ann"))
    sweep = admin.wait(admin.erase("ann"), timeout=1)
    assert (sweep.state, sweep.sinks[0].pending) == ("clearing", 1)
    app.write("archive", *copies.values())
    assert admin.confirm_copies(copies).recalled_ids == list(copies)
    assert app.finish(sweep).sinks[0].verified_absent == 1
    assert app.readable() == set()


def test_an_applications_word_that_it_deleted_a_copy_is_checked(app, admin):
    copies = app.register("archive", app.source("ann"))
    app.write("archive", *copies.values())
    admin.confirm_copies(copies)
    admin.report_deleted(copies)
    sweep = admin.erase("ann")
    assert sweep.state != "complete" or not app.readable()
    assert app.finish(sweep).sinks[0].verified_absent == 1
    assert app.readable() == set()


def test_a_recheck_finds_what_a_restore_brought_back(app, admin):
    first, _ = app.keep("index", *app.children(app.source("ann"), 2))
    sweep = app.finish(admin.erase("ann"))
    assert app.finish(admin.recheck(sweep)).reopened == 0
    app.write("index", first)
    assert app.finish(admin.recheck(sweep)).reopened == 1
    assert app.readable() == set()


def test_a_second_erasure_trusts_no_earlier_reading(app, admin):
    [locator] = app.keep("index", app.source("ann"))
    app.finish(admin.erase("ann"))
    app.write("index", locator)
    app.finish(admin.erase("ann"))
    assert app.readable() == set()


def test_a_clean_replacement_under_the_same_key_stays(app, admin, tenant):
    old, new, later = app.source("ann"), app.source("bob"), app.source("cy")
    app.keep("cache", old, locator=tenant)
    app.keep("cache", new, locator=tenant)
    app.finish(admin.erase("ann"))
    assert app.readable() == {tenant}
    sweep = app.finish(admin.erase("bob"))
    assert app.readable() == set()
    app.keep("cache", later, locator=tenant)
    assert app.finish(admin.recheck(sweep)).reopened == 0
    assert app.readable() == {tenant}


def test_erasing_a_middle_node_loosens_no_survivor(app, admin):
    source = admin.admit(**PUBLIC)
    middle = admin.derive(source, "annotate", subject_ids=["ann"], retention_days=1)
    below, beside = admin.derive(middle, "chunk"), admin.derive(source, "chunk")
    before = [admin.get(source), admin.get(beside)]
    app.finish(admin.erase(object_ids=middle))
    assert [admin.get(source), admin.get(beside)] == before
    tombstone = admin.get(below)
    assert (tombstone.status, tombstone.sensitivity) == ("ERASED", "PERSONAL")
    assert (tombstone.parent_ids, tombstone.allowed_sinks) == ([middle.object_id], [])


def test_an_erased_subject_stays_out_until_readmitted(app, admin, cypher, tenant):
    letter = app.source("ann")
    app.keep("paper", letter)
    sweep = admin.erase("ann")
    with pytest.raises(Conflict, match="not complete"):
        admin.readmit("ann")
    admin.attest(sweep, app.estate.sink("paper"), "Shredded.")
    with pytest.raises(SubjectBlocked):
        app.source("ann")
    names = cypher("MATCH (s:Subject {tenant: $t}) RETURN s.encrypted_id AS id", t=tenant)
    assert names == [{"id": None}]
    admin.readmit("ann")
    assert app.statuses(app.source("ann"), letter) == ["ACTIVE", "ERASED"]


def test_an_erasure_can_be_narrowed_by_purpose_or_date(app, admin):
    early = app.source("ann", purposes=["support"])
    cut = eventually(lambda: (now := datetime.now(UTC)) > early.created_at and now)
    advert, late = app.source("ann", purposes=["ads"]), app.source("ann", purposes=["support"])
    app.finish(admin.erase("ann", purposes=["ads"]))
    assert app.statuses(early, advert, late) == ["ACTIVE", "ERASED", "ACTIVE"]
    app.finish(admin.erase("ann", created_before=cut))
    assert app.statuses(early, late, app.source("ann")) == ["ERASED", "ACTIVE", "ACTIVE"]


@pytest.mark.parametrize(
    ("request_fields", "deadline"),
    [
        ({"regulation": "uk gdpr."}, date(2026, 2, 28)),
        ({"regulation": "CCPA/CPRA"}, date(2026, 3, 17)),
        ({"regulation": "GDPR", "deadline": "2026-04-30"}, date(2026, 4, 30)),
        ({"regulation": "House rules"}, None),
    ],
)
def test_the_regulation_sets_the_deadline(admin, request_fields, deadline):
    assert admin.erase("ann", received_on="2026-01-31", **request_fields).deadline == deadline


def test_a_repeated_request_is_one_sweep_and_needs_the_privacy_role(app, admin, client_for):
    app.source("ann@example.test")
    with pytest.raises(Forbidden):
        client_for("app", "writer").erase("ann@example.test")
    with pytest.raises(InvalidRequest, match="subject's id"):
        admin.erase("ann@example.test", reason="Ann@Example.test wrote in")
    first = admin.erase("ann@example.test", sweep_id="DSR/1")
    assert admin.erase(" Ann@Example.test", sweep_id="DSR/1") == first == admin.get_sweep("DSR/1")
    with pytest.raises(Conflict):
        admin.erase("bob", sweep_id="DSR/1")
    with pytest.raises(NotFound):
        client_for("other", "admin", tenant="elsewhere").receipt(first)
