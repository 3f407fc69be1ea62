"""Many callers at once: they share commits, and one's wait for a lock is not another's."""

import asyncio
from contextlib import contextmanager

import pytest

import provstore
from provstore import errors

LOCK = "MATCH (e:Envelope {tenant: $tenant, object_id: $id}) SET e._lock = true REMOVE e._lock"
DECIDED = """MATCH (d:Disclosure {tenant: $tenant})-[edge:DECIDED]->(e)
RETURN d.disclosure_id AS id, e.object_id AS object, edge.released AS released,
  toString(d.decided_at) AS time"""


@contextmanager
def locked(driver, tenant, envelope):
    with driver.session(database="neo4j") as session, session.begin_transaction() as transaction:
        transaction.run(LOCK, tenant=tenant, id=envelope.object_id).consume()
        yield
        transaction.rollback()


@pytest.mark.asyncio
async def test_decisions_share_commits_and_each_gets_its_own(app, admit, case, cypher, tenant):
    popular, theirs = admit(public=True), admit()
    app.decide(popular, "judge", case.purpose, disclosure_id="taken")

    def ask(client, number):
        scope = [case.customer] if number % 2 else []
        id_ = f"asked-{number}" if number else "taken"
        return client.decide([theirs, popular], "judge", case.purpose, scope, disclosure_id=id_)

    async with provstore.AsyncClient(app.url, app.token) as client:
        asking = (ask(client, number) for number in range(64))
        refused, *answers = await asyncio.gather(*asking, return_exceptions=True)
    assert isinstance(refused, errors.Conflict)
    expected = {("taken", popular.object_id, True)}
    for number, answer in enumerate(answers, 1):
        assert [one.allowed for one in answer.decisions] == [number % 2 == 1, True]
        expected |= {(f"asked-{number}", one.object_id, one.allowed) for one in answer.decisions}
    stored = cypher(DECIDED, tenant=tenant)
    assert sorted((row["id"], row["object"], row["released"]) for row in stored) == sorted(expected)
    # Requests in one statement read one clock.
    assert len({row["time"] for row in stored}) < 32


@pytest.mark.asyncio
@pytest.mark.parametrize("work", ["derive", "decide"])
async def test_a_wait_for_one_object_holds_up_no_work_on_others(
    app, admit, case, driver, cypher, tenant, work
):
    # The free ones sort first, so a commit that they shared with the stuck one would hold them.
    *free, stuck = (admit(object_id=f"source-{number}") for number in range(4))

    def call(client, envelope):
        if work == "derive":
            return client.derive(envelope, "summarise")
        return client.decide(envelope, "judge", *case.scope)

    async with provstore.AsyncClient(app.url, app.token) as client:
        with locked(driver, tenant, stuck):
            calls = [asyncio.create_task(call(client, one)) for one in [*free, stuck] * 20]
            waiting = calls[3::4]
            await asyncio.wait_for(asyncio.gather(*{*calls} - {*waiting}), 60)
            await asyncio.wait_for(asyncio.gather(*(call(client, one) for one in free)), 60)
            assert not any(one.done() for one in waiting)
        await asyncio.gather(*waiting)
    counted = cypher(
        """MATCH (e:Envelope {tenant: $tenant})<-[:WAS_DERIVED_FROM|DECIDED]-()
        RETURN e.object_id AS id, count(*) AS count ORDER BY id""",
        tenant=tenant,
    )
    assert [row["count"] for row in counted] == [21, 21, 21, 20]


def test_a_call_that_one_denial_stops_has_released_nothing(app, admin, admit, case, cypher, tenant):
    mine, restricted = admit(), admit()
    sweep = admin.sweep("restrict", object_ids=[restricted.object_id])
    with app.scope(subject=case.customer, purpose=case.purpose, retention_days=1) as scope:
        scope.read([mine, restricted])
        assert not scope.show("a prompt", "judge")

    def released():
        asked = {"together": True, "disclosure_id": "both"}
        app.decide([mine, restricted], "judge", *case.scope, **asked)
        return {row["object"] for row in cypher(DECIDED, tenant=tenant) if row["released"]}

    assert released() == set()
    admin.lift(sweep)
    assert released() == {mine.object_id, restricted.object_id}
