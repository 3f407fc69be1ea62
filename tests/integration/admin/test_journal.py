"""The journal on a database that provstore does not restore itself, as an outside Neo4j is."""

import asyncio

import pytest
from neo4j import AsyncTransaction

from provstore.errors import SetupError, SubjectBlocked, Unavailable
from provstore.model.access import Caller
from provstore.model.base import new_id
from provstore.model.sweeps import SweepRequest
from provstore.server import journal_file
from provstore.server.graph import trigger
from provstore.server.keys import Keys
from provstore.server.service.admin import replay
from provstore.server.service.sweeps import lifecycle
from provstore.server.service.sweeps.requests import recovery
from provstore.server.store import open_store
from provstore.settings import Settings
from tests.conftest import POLICY
from tests.integration.installation import about

HOLD = {"hold_id": "hold", "ground": "law", "owner": "dpo", "review_on": "2090-01-01"}


@pytest.fixture
def settings(neo4j_server, tmp_path):
    return Settings(data_dir=tmp_path, policy=POLICY, **neo4j_server.settings)


@pytest.fixture
def caller(admin):
    return Caller(**admin.whoami().model_dump())


def start(settings, then=None):
    """Start a server in this process, do something on it, and stop it."""

    async def run():
        async with open_store(settings) as store:
            return await then(store) if then else store.warnings

    return asyncio.run(run())


@pytest.fixture
def write(settings, caller):
    """Give the journal entries that the database has never had, each at its minute."""
    keys = Keys(settings.secret_key.get_secret_value())
    settings.journal_path.write_text(journal_file.new_header(keys) + "\n")

    def write(minute, action, after=None, format=2, **fields):
        if "subject_ids" in fields:
            fields["subject_ids"] = [
                keys.pseudonym(caller.tenant, i) for i in fields["subject_ids"]
            ]
        at = f"2026-01-31T09:{minute:02}:00Z"
        entry = journal_file.Entry(
            entry_id=new_id(),
            format=format,
            at=at,
            after=after,
            action=action,
            caller=caller,
            fields=fields,
        )
        journal_file.append(keys, settings.journal_path, entry)

    return write


def test_joined_journals_replay_by_time(admin, settings, write):
    for name in ("ann", "bob"):
        admin.admit(object_id=f"{name}s", **about(name))
    copy = (
        admin.decide("anns", "vault", "x", "ann", locators={"anns": new_id()}).decisions[0].copy_id
    )
    admin.confirm_copies(copy)
    write(1, "sweep", kind="erase", subject_ids=["ann"], sweep_id="first", regulation="GDPR")
    write(3, "sweep", kind="erase", subject_ids=["ann"])
    write(5, "lift", sweep_id="pause")
    write(7, "release", hold_id="hold")
    write(2, "readmit", subject_ids=["ann"])
    write(4, "sweep", kind="restrict", object_ids=["bobs"], sweep_id="pause")
    write(6, "hold", object_ids=["bobs"], **HOLD)
    start(settings)
    with pytest.raises(SubjectBlocked):
        admin.admit(**about("ann"))
    assert admin.get("bobs").status == "ACTIVE"
    assert [hold.released_at is None for hold in admin.holds()] == [False]
    assert str(admin.get_sweep("first").deadline) == "2026-02-28"


def test_terms_that_an_older_release_took_are_repeated_and_can_be_mended(admin, settings, write):
    terms = {"kind": "erase", "subject_ids": ["ann"], "reference": "DSR-1", "regulation": "GPDR"}
    write(1, "sweep", **terms, received_on="0026-01-04")
    write(2, "sweep", **terms, received_on="2026-01-04", deadline="2207-01-04")
    start(settings)
    mended = {"regulation": "GDPR", "received_on": "2026-01-04", "deadline": "2026-02-04"}
    request = admin.change_request("DSR-1", "correct", "Slips.", **mended)
    assert [str(sweep.deadline) for sweep in request.sweeps] == ["2026-02-04"] * 2


def test_the_migration_gives_earlier_reports_and_sweeps_their_request(
    admin, settings, cypher, tenant
):
    admin.access_report("ann", reference="DSR-1")
    admin.erase("ann", reference="DSR-1", regulation="CCPA", received_on="2026-01-01")
    # Format 1 had the same sweeps and reports, and neither of these.
    cypher("MATCH (n:Request|RequestChange {tenant: $tenant}) DETACH DELETE n", tenant=tenant)

    async def migrate_twice(store):
        await recovery.migrate(store)
        await recovery.migrate(store)

    start(settings, migrate_twice)
    request = admin.get_request("DSR-1")
    assert (request.right, str(request.deadline)) == ("erasure", "2026-02-15")
    assert [len(each) for each in (request.reports, request.sweeps, request.history)] == [1, 1, 2]


def test_a_readmission_does_not_wait_for_the_replayed_erasure(admin, settings, write):
    admin.admit(object_id="anns", **about("ann"))
    admin.decide("anns", "vault", "x", "ann", locators={"anns": new_id()})
    write(1, "sweep", kind="erase", subject_ids=["ann"])
    write(2, "readmit", subject_ids=["ann"])
    start(settings)
    assert (admin.get("anns").status, admin.admit(**about("ann")).status) == ("ERASED", "ACTIVE")


def test_labels_that_can_no_longer_be_given_put_their_objects_out_of_use(admin, settings, write):
    admin.admit(object_id="note", sensitivity="PUBLIC", purposes="*", allowed_sinks="*")
    write(1, "sweep", kind="reclassify", object_ids=["note"], labels={"sensitivity": "RESTRICTED"})
    assert "could not be repeated" in start(settings)[-1]
    assert admin.get("note").status == "RESTRICTED_USE"


def test_a_damaged_line_or_a_gap_stops_the_start(settings, write):
    write(2, "sweep", after=("lost", "2026-01-31T09:01:00Z"), kind="erase", subject_ids=["ann"])
    with pytest.raises(SetupError, match="has the entry of 2026-01-31 09:01"):
        start(settings)
    settings.journal_path.write_bytes(settings.journal_path.read_bytes()[:-20])
    with pytest.raises(SetupError, match="damaged line"):
        start(settings)


@pytest.mark.trigger
def test_a_store_that_had_the_trigger_starts_without_it_only_when_told(
    settings, server, monkeypatch
):
    async def no_triggers(_):
        return None

    monkeypatch.setattr(trigger, "_installed", no_triggers)
    with pytest.raises(SetupError, match="PROVSTORE_WITHOUT_TRIGGER"):
        start(settings)
    assert trigger.NO_TRIGGER in start(settings.model_copy(update={"without_trigger": True}))


def test_a_lost_journal_is_not_begun_afresh_unasked(settings, caller, admin):
    async def erase_without_it(store):
        settings.journal_path.unlink()
        with pytest.raises(Unavailable, match="Nothing was changed"):
            await lifecycle.start(store, caller, SweepRequest(kind="erase", subject_ids=["ann"]))

    start(settings, erase_without_it)
    assert admin.sweeps().sweeps == []
    with pytest.raises(SetupError, match="is missing or empty"):
        start(settings)
    start(settings.model_copy(update={"new_journal": True}))
    start(settings)


def test_an_entry_whose_commit_failed_is_carried_out(settings, caller, admin, monkeypatch):
    admin.admit(object_id="anns", **about("ann"))
    append = journal_file.append

    def append_and_lose_the_database(*arguments):
        append(*arguments)
        monkeypatch.setattr(journal_file, "append", append)
        monkeypatch.setattr(AsyncTransaction, "_commit", refuse)

    async def refuse(_):
        monkeypatch.undo()
        raise Unavailable("Neo4j went away.")

    async def erase(store):
        monkeypatch.setattr(journal_file, "append", append_and_lose_the_database)
        with pytest.raises(Unavailable):
            await lifecycle.start(store, caller, SweepRequest(kind="erase", subject_ids=["ann"]))
        await replay.settle(store)

    start(settings, erase)
    assert admin.get("anns").status == "ERASED"


def test_links_are_repeated_and_a_sweep_takes_the_ids_that_it_took_then(admin, settings, write):
    for name in ("ann", "visitor", "wrong", "bob", "bobs-phone"):
        admin.admit(object_id=f"{name}s", **about(name))
    admin.link("bob", "bobs-phone")
    write(1, "link", subject_ids=["ann", "visitor", "wrong"])
    write(2, "unlink", subject_ids=["ann", "wrong"])
    write(3, "sweep", kind="restrict", subject_ids=["bob"])
    start(settings)
    assert admin.erase("ann", dry_run=True).impact.object_ids == ["anns", "visitors"]
    assert [admin.get(f"{id_}s").status for id_ in ("bob", "bobs-phone")] == [
        "RESTRICTED_USE",
        "ACTIVE",
    ]


def test_a_sweeps_entry_holds_the_ids_after_linking(admin, settings, caller):
    person = admin.link("ann", "visitor")
    request = SweepRequest(kind="erase", subject_ids=["visitor"])
    start(settings, lambda store: lifecycle.start(store, caller, request))
    assert f'["{person.aliases[0]}","{person.subject_id}"]' in settings.journal_path.read_text()


def test_withdrawals_and_their_lifting_are_repeated(admin, settings, write):
    admin.admit(object_id="letter", **about("ann"))
    for minute, purpose in enumerate(["marketing", "research"]):
        write(
            minute,
            "sweep",
            kind="withdraw",
            sweep_id=purpose,
            subject_ids=["ann"],
            purposes=[purpose],
        )
    write(3, "lift", sweep_id="research")
    start(settings)
    assert admin.get("letter").withdrawn_purposes == ["marketing"]


def test_an_erasure_by_purpose_from_format_1_still_takes_what_has_others(admin, settings, write):
    for version, name in enumerate(["ann", "bob"], 1):
        admin.admit(object_id=f"{name}s", **about(name) | {"purposes": ["billing", "marketing"]})
        write(
            version,
            "sweep",
            format=version,
            kind="erase",
            subject_ids=[name],
            purposes=["marketing"],
        )
    start(settings)
    assert [admin.get(f"{name}s").status for name in ("ann", "bob")] == ["ERASED", "ACTIVE"]


def test_a_renewal_is_repeated_from_its_own_day_whatever_the_policy_says_now(
    admin, settings, write
):
    letter = admin.admit(**about("ann") | {"retention_days": 1})
    write(
        0,
        "sweep",
        kind="renew",
        basis="former",
        object_ids=[letter.object_id],
        retention_days=36_500,
    )
    start(settings)
    assert str(admin.get(letter).expires_at) == "2126-01-07 09:00:00+00:00"
