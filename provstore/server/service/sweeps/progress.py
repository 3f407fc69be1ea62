"""How a sweep stands, counted from the graph each time."""

from provstore.model.policy import Policy
from provstore.model.sweeps import Impact, SinkProgress, Sweep
from provstore.server.graph.connection import Row
from provstore.server.service.sweeps.fence import SweepSteps


async def report(steps: SweepSteps, *, impact: bool = False) -> Sweep:
    return await described(steps, await steps.one("sweeps/summary"), impact=impact)


async def described(steps: SweepSteps, summary: Row, *, impact: bool) -> Sweep:
    is_complete = summary["sweep"]["state"] == "complete"
    held_ids = set((await steps.held()).values() if impact or not is_complete else ())
    sweep = Sweep(
        **summary["sweep"],
        sinks=_progress(summary["copies"], steps.store.policy),
        kept_copies=dict(summary["kept_copies"]),
        held_envelope_count=0 if is_complete else len(held_ids),
    )
    sweep.reopen_if_open()
    if impact:
        sweep.impact = _impact(sweep, (await steps.one("sweeps/impact"))["members"], held_ids)
    return sweep


def _progress(counts: list[Row], policy: Policy) -> list[SinkProgress]:
    sinks: dict[str, SinkProgress] = {}
    for count in counts:
        if (name := count["sink"]) not in sinks:
            connector = policy.sinks[name].connector if name in policy.sinks else None
            sinks[name] = SinkProgress(sink=name, connector=connector.kind if connector else None)
        setattr(sinks[name], count["state"], count["count"])
        sinks[name].rechecking += count["rechecking"]
        sinks[name].last_error = sinks[name].last_error or count["last_error"]
    return list(sinks.values())


def _impact(sweep: Sweep, members: list[Row], held_ids: set[str]) -> Impact:
    subjects = {id_ for member in members for ids in member["subject_sets"] for id_ in ids}
    return Impact(
        object_ids=[member["object_id"] for member in members],
        held_ids=[member["object_id"] for member in members if member["object_id"] in held_ids],
        kept_ids=[member["object_id"] for member in members if member["is_kept"]],
        rebuild_ids=_to_rebuild(sweep, members),
        other_subject_ids=sorted(subjects.difference(sweep.subject_ids, sweep.linked_subject_ids)),
        sinks_without_connector=[sink.sink for sink in sweep.sinks if sink.connector is None],
    )


def _to_rebuild(sweep: Sweep, members: list[Row]) -> list[str]:
    if sweep.rules.rebuilds == "none":
        return []
    rebuild: dict[str, None] = {}
    for member in members:
        if member["is_selected"] and not sweep.subject_ids:
            continue
        if (
            sweep.rules.rebuilds == "all"
            or member["has_survivor"]
            or any(id_ in rebuild for id_ in member["parent_ids"])
        ):
            rebuild[member["object_id"]] = None
    return list(rebuild)
