"""A dry run reads the stores that the server can reach, and says how their copies would end."""

from collections import defaultdict

from provstore.model.batches import batches
from provstore.model.sweeps import SinkProgress, Sweep
from provstore.recall.worker import LARGEST_CLAIM
from provstore.server.graph.connection import Row
from provstore.server.service.sweeps import reach, tasks
from provstore.server.service.sweeps.visits import Round
from provstore.server.state import Store


async def foresee(store: Store, tenant: str, plan: Sweep, planned: list[Row]) -> None:
    """Move the plan's pending copies to `unaccounted`, `failed` or `held` where they would be."""
    rows = {row["sink"]: row["tasks"] for row in planned if row["tasks"]}
    for sink in plan.sinks:
        if sink.can_be_read and sink.sink in store.connectors.sinks:
            for part in batches(rows.get(sink.sink, []), LARGEST_CLAIM):
                await _read(store, tenant, sink, part)


async def _read(store: Store, tenant: str, sink: SinkProgress, rows: list[list[object]]) -> None:
    shown: dict[str, list[str]] = defaultdict(list)
    batch, held = Round(store, tenant, sink.sink), set()
    await batch.read(*tasks.unpacked(store, rows))
    for visit in batch.visits:
        for place, copy_ids in visit.shown.items():
            shown[place] += copy_ids
        located = await reach.locate(store, store.graph, tenant, visit.takes)
        held |= {row["copy_id"] for row in located if row["held"]}
    reports = batch.combined(visit.one.foreseen() for visit in batch.visits)
    counts = await store.graph.run(
        "sweeps/tasks/foresee",
        tenant=tenant,
        sink=sink.sink,
        reading=tasks.reading(store, sink.sink, shown),
        reports=tasks.grouped(store, sink.sink, (x for x in reports if x.copy_id not in held)),
        doubts=tasks.DOUBTS,
    )
    for count in [*counts, {"state": "held", "count": len(held), "error": None}]:
        if (state := count["state"]) in ("unaccounted", "failed", "held"):
            setattr(sink, state, getattr(sink, state) + count["count"])
            sink.pending -= count["count"]
            sink.last_error = sink.last_error or count["error"]
