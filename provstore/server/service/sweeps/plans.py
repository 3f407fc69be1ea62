"""A dry run: a sweep's own steps, in a transaction that is rolled back and locks nobody's data.

Neo4j locks a node as soon as it is changed, but the ends of a new edge only at the commit. So a
plan draws the sweep's edges and changes nothing else. Each statement that would has a stand-in in
`cypher/sweeps/plan/`, built from the same fragments.
"""

from typing import Any

import orjson

from provstore.model.access import Caller
from provstore.model.sweeps import Sweep, SweepRequest
from provstore.server.graph.connection import Row, Transaction
from provstore.server.service.sweeps import foresight, progress, selection
from provstore.server.service.sweeps.fence import SweepSteps
from provstore.server.service.sweeps.requests import joining
from provstore.server.state import Store

_STAND_INS = {
    "sweeps/people/lock": None,
    "sweeps/select_subjects": "sweeps/plan/select_subjects",
    "sweeps/fence": "sweeps/plan/fence",
    "sweeps/relabel": "sweeps/plan/relabel",
    "sweeps/withdrawals/recall": "sweeps/plan/withdraw",
    "sweeps/renewals/renew": "sweeps/plan/renew",
    "sweeps/holds/withhold": None,
}


class _Rehearsal(Transaction):
    def __init__(self, real: Transaction) -> None:
        self._real = real

    async def run(self, name: str, /, **parameters: Any) -> list[Row]:
        stand_in = _STAND_INS.get(name, name)
        return await self._real.run(stand_in, **parameters) if stand_in else []


async def make(store: Store, caller: Caller, request: SweepRequest) -> Sweep:
    async def try_out(transaction: Transaction) -> None:
        """Only changing the named objects shows whether that is refused. It takes a moment."""
        real = request.model_copy(update={"dry_run": False})
        await selection.open_requested(store, transaction, caller, real)
        await transaction.roll_back()

    async def rehearse(transaction: Transaction) -> tuple[Sweep, list[Row]]:
        planned = await _plan(store, _Rehearsal(transaction), caller, request)
        await transaction.roll_back()
        return planned

    if request.labels or request.in_place:
        await store.graph.transaction(try_out)
    plan, copies = await store.graph.transaction(rehearse)
    await foresight.foresee(store, caller.tenant, plan, copies)
    return plan


async def _plan(
    store: Store, rehearsal: _Rehearsal, caller: Caller, request: SweepRequest
) -> tuple[Sweep, list[Row]]:
    await joining.enter_sweep(store, rehearsal, caller, request)
    await selection.open_requested(store, rehearsal, caller, request)
    steps = SweepSteps(store, rehearsal, caller.tenant, request.sweep_id)
    if (sweep := await steps.one("sweeps/state"))["state"] == "fencing":
        await steps.fence(sweep)
        await steps.end_fence("planned")
    copies = await steps.run("sweeps/plan/copies", held_ids=list((await steps.held()).values()))
    summary = await steps.one("sweeps/summary") | {"copies": copies}
    plan = await progress.described(steps, summary, impact=True)
    # An unknown subject is not selected, which in a real sweep only narrowing brings about.
    plan.narrowed = plan.narrowed and request.narrowed
    if plan.impact and (labels := orjson.loads(sweep["labels"] or "{}")):
        added = labels.get("subject_ids", []) + labels.get("mentioned_ids", [])
        plan.impact.other_subject_ids = sorted({*plan.impact.other_subject_ids, *added})
        if fallen := await steps.fallen_verifications(sweep):
            plan.impact.revoked_ids = await _revoked(store, rehearsal, caller.tenant, fallen)
    same = "sweeps/requests/same_sweep" if request.reference else "sweeps/earlier"
    for earlier in await steps.run(same):
        plan.repeats = earlier["sweep_id"]
    return plan, copies


async def _revoked(
    store: Store, rehearsal: _Rehearsal, tenant: str, fallen: list[str]
) -> list[str]:
    this = await selection.open_revocation(rehearsal, tenant, fallen)
    steps = SweepSteps(store, rehearsal, **this)
    await steps.fence(await steps.one("sweeps/state"))
    return [member["object_id"] for member in (await steps.one("sweeps/impact"))["members"]]
