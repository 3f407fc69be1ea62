"""A dry run foretells what the sweep then does, and neither waits for a writer nor stops one."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from provstore.model.sweep_kinds import KINDS
from provstore.model.sweeps import SweepRequest
from provstore.server.service.sweeps import plans
from provstore.server.store import open_store
from tests.integration.sweeps.application import PURPOSE

REQUESTS = {
    "erase": {"subject_ids": ["ann", "nobody"]},
    "erase narrowed": {"subject_ids": "ann", "purposes": [PURPOSE]},
    "restrict": {"subject_ids": "ann"},
    "withdraw": {"subject_ids": "ann", "purposes": [PURPOSE]},
    "revoke": {"object_ids": "letter", "replacement_id": "fix", "in_place": False},
    "revoke in place": {"object_ids": "letter", "replacement_id": "fix", "in_place": True},
    "supersede": {"object_ids": "letter"},
    "reclassify": {"object_ids": "letter", "labels": {"sensitivity": "RESTRICTED"}},
    "reclassify mildly": {"object_ids": "letter", "labels": {"mentioned_ids": ["cy"]}},
    "renew": {"subject_ids": "ann", "basis": "contract"},
}
# Whether these are refused is found by changing the objects that they name, for a moment.
LOCK_WHAT_THEY_NAME = {"revoke in place", "reclassify", "reclassify mildly"}
LOCK = """
MATCH (n:Envelope|Subject|Copy|Sink|Agent) WHERE n.tenant = $tenant OR n.name IN $sinks
WITH n WHERE NOT $spares_named OR n:Envelope AND NOT n.object_id IN ['letter', 'fix']
SET n._lock = true REMOVE n._lock
"""


@pytest.fixture
def letter(app, admin):
    letter = app.source("ann", object_id="letter", purposes=[PURPOSE, "billing"])
    note = admin.derive(letter, "note", purposes=[PURPOSE])
    joint = admin.derive([note, app.source("bob")], "merge")
    evidence = admin.derive(admin.derive(note, "cache", retention_days=200), "print")
    fix = admin.derive(letter, "correct", object_id="fix")
    app.keep("device", letter, note, evidence)
    app.keep("paper", joint, admin.derive(fix, "print"))
    app.ask("model", [note])
    app.hold(object_ids=evidence)
    return letter


def test_every_kind_that_can_be_asked_for_is_tried():
    assert {name.split()[0] for name in REQUESTS} == {n for n in KINDS if KINDS[n].selectors}


@pytest.mark.usefixtures("letter")
@pytest.mark.parametrize("name", REQUESTS)
def test_a_plan_needs_no_lock_and_is_what_the_sweep_does(app, admin, driver, tenant, name):
    kind, terms = name.split()[0], REQUESTS[name]
    sinks = [app.estate.sink(role) for role in ("model", "paper")]
    with ThreadPoolExecutor() as threads, driver.session() as session:
        writer = session.begin_transaction()
        writer.run(LOCK, tenant=tenant, sinks=sinks, spares_named=name in LOCK_WHAT_THEY_NAME)
        plan = threads.submit(admin.sweep, kind, dry_run=True, **terms).result(timeout=90)

    done = admin.get_sweep(admin.sweep(kind, **terms), impact=True)
    own = {"sweep_id", "state", "started_at", "completed_at", "renewed_until"}
    if done.state == "complete":
        own.add("held_envelope_count")
    assert plan.envelope_count > 1
    assert plan.model_dump(exclude=own) == done.model_dump(exclude=own)


def test_a_plan_to_downgrade_an_authority_lists_what_would_be_revoked(
    app, admin, client_for, cypher, tenant, cli
):
    register = app.source("bob", object_id="register", integrity="VERIFIED")
    verifier = client_for("checker", "verifier")
    checked = verifier.verify(app.source("ann"), register, "lookup", "confirmed").envelope
    trusted = [checked.object_id, admin.derive(checked, "quote", object_id="quote").object_id]
    terms = {"object_ids": "register", "labels": {"integrity": "ASSERTED"}}

    def revoked():
        find = "MATCH (e:Envelope {tenant: $tenant, status: 'REVOKED'}) RETURN e.object_id AS id"
        return {row["id"] for row in cypher(find, tenant=tenant)}

    assert admin.sweep("reclassify", dry_run=True, **terms).impact.revoked_ids == trusted
    shown = cli("sweep", "reclassify", "register", "--integrity", "ASSERTED", "--dry-run").stdout
    assert ("also revoked" in shown, "quote" in shown, revoked()) == (True, True, set())
    admin.sweep("reclassify", **terms)
    assert revoked() == set(trusted)


def test_a_plan_repeats_no_sweep_that_left_a_copy_which_it_would_delete(app, admin, cypher, tenant):
    app.keep("paper", app.source("ann", object_id="letter"))
    first = admin.sweep("revoke", object_ids="letter")
    assert admin.sweep("revoke", object_ids="letter", dry_run=True).repeats == first.sweep_id
    # As if its sink had been out of the first sweep's reach, under an earlier policy.
    cypher(
        "MATCH (letter:Envelope {tenant: $tenant})<-[:COPY_OF]-(copy)"
        " CREATE (other:Copy)-[:COPY_OF]->(letter)"
        " SET other = copy {.tenant, .sink, .encrypted_locator, copy_id: 'other', state: 'stored'}",
        tenant=tenant,
    )
    assert admin.sweep("revoke", object_ids="letter", dry_run=True).repeats is None


def test_writers_go_on_while_a_plan_is_being_made(app, admin, server, letter, monkeypatch):
    make_plan, written = plans._plan, []

    def write():
        child = admin.derive(letter, "summarise")
        written.extend([app.source("ann"), *app.keep("device", letter), *app.ask("model", [child])])

    async def plan_and_write_before_the_roll_back(*arguments):
        planned = await make_plan(*arguments)
        await asyncio.wait_for(asyncio.to_thread(write), 90)
        return planned

    async def dry_run():
        request = SweepRequest(kind="erase", subject_ids=["ann"], dry_run=True)
        async with open_store(server.settings) as store:
            return await plans.make(store, admin.whoami(), request)

    monkeypatch.setattr(plans, "_plan", plan_and_write_before_the_roll_back)
    assert (asyncio.run(dry_run()).envelope_count, len(written)) == (7, 3)
