"""Finding what is held costs what the objects' own lineage costs, in Neo4j's database hits."""

import asyncio
from contextvars import ContextVar

import neo4j
import pytest

from benchmarks import shapes
from provstore.model.sweeps import SweepRequest
from provstore.model.tasks import TaskReport, TaskReports
from provstore.server.service.sweeps import lifecycle, tasks
from provstore.server.store import open_store

hits = ContextVar("hits", default=None)


def work(plan):
    return plan["dbHits"] + sum(map(work, plan.get("children", ())))


@pytest.fixture
def cost_of_erasing(app, admin, server, monkeypatch):
    """Of the plan, the fence, the deletion of the person's copies and the completion."""

    def profiled(run):
        async def rows(records):
            for record in records:
                yield record

        async def counting(self, query, parameters=None, **more):
            if hits.get() is None:
                return await run(self, query, parameters, **more)
            result = await run(self, f"PROFILE {getattr(query, 'text', query)}", parameters, **more)
            records = [record async for record in result]
            hits.get().append(work((await result.consume()).profile))
            return rows(records)

        return counting

    for runner in (neo4j.AsyncSession, neo4j.AsyncTransaction):
        monkeypatch.setattr(runner, "run", profiled(runner.run))

    async def erase(subject_id):
        caller, sink = admin.whoami(), app.estate.sink("device")
        async with open_store(server.settings) as store:
            hits.set(counted := [])
            for dry_run in (True, False):
                request = SweepRequest(kind="erase", subject_ids=[subject_id], dry_run=dry_run)
                sweep = await lifecycle.start(store, caller, request)
            lease = (await tasks.claim(store, caller.tenant, sink, 1_000)).lease
            gone = [TaskReport(copy_id=t.copy_id, outcome="verified_absent") for t in lease.tasks]
            reports = TaskReports(sink=sink, lease_id=lease.lease_id, reports=gone)
            await tasks.report(store, caller.tenant, reports)
            hits.set(None)
        app.finish(sweep)
        return sum(counted)

    return lambda subject_id: asyncio.run(erase(subject_id))


def test_an_erasure_pays_neither_for_unrelated_holds_nor_twice_for_a_chain(
    app, admin, cost_of_erasing
):
    def below_a_chain(subject_id, links):
        """A note on the person hangs from each link, so every note has the whole chain above."""
        chain, letter = shapes.chain(links), shapes.source(subject_id)
        notes = [shapes.child(link, letter) for link in chain]
        app.keep("device", admin.record([letter, *chain, *notes])[-1])
        return cost_of_erasing(subject_id)

    held = app.source("held")
    app.hold(subject_ids="held")
    app.children(held, 600)
    first = below_a_chain("ann", 5)
    app.children(held, 1_500)
    assert below_a_chain("bob", 5) - first < 1_500
    assert below_a_chain("cy", 400) - first < 400 * 1_000


def test_a_hold_on_stacked_diamonds_does_not_stall_a_sweep(app, admin):
    """They have 2^40 paths."""
    rows = shapes.diamonds(40)
    admin.record(rows)
    app.hold(object_ids=rows[0]["object_id"])
    sweep = admin.erase(object_ids=rows[1]["object_id"], reference="DSR-1")
    assert (sweep.state, sweep.held_envelope_count) == ("clearing", 119)
    assert admin.query("requests-due").records[0]["objects_on_hold"] == 119
    app.finish(admin.erase(object_ids=app.source("ann")))
