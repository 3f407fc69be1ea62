"""What the privacy role does with sweeps: start, read, lift, recheck, attest and readmit."""

from contextlib import suppress
from datetime import UTC, datetime

from provstore.errors import Conflict, InvalidRequest, NotFound
from provstore.model.access import Caller, Role
from provstore.model.sweep_kinds import kind_of
from provstore.model.sweeps import Attestation, OpenCopies, Sweep, SweepRequest
from provstore.recall.connector import CLEARED_ELSEWHERE
from provstore.server.graph.connection import Row, Transaction
from provstore.server.service import journal, people
from provstore.server.service.journal import Notes
from provstore.server.service.sweeps import (
    attestations,
    fence,
    plans,
    progress,
    renewals,
    selection,
)
from provstore.server.service.sweeps.fence import SweepSteps
from provstore.server.service.sweeps.requests import joining
from provstore.server.state import Store


async def start(store: Store, caller: Caller, request: SweepRequest) -> Sweep:
    """When this returns, the sweep's effect holds for every descendant."""
    if kind_of(request.kind).renews:
        request = renewals.permitted(store, caller, request)
    else:
        caller.require(Role.PRIVACY)
    if request.dry_run:
        return await plans.make(store, caller, request)
    todays = SweepSteps(store, store.graph, caller.tenant, request.sweep_id)
    if request.daily and await todays.run("sweeps/state"):
        await fence.carry_on(store, caller.tenant, request.sweep_id)
        return await progress.report(todays)

    async def work(transaction: Transaction, notes: Notes) -> None:
        at = journal.repeating.get()
        notes.add("sweep", await selection.open_requested(store, transaction, caller, request, at))

    sweep_id = await joining.open_sweep(store, caller, request, work)
    await fence.carry_on(store, caller.tenant, sweep_id, patient=False)
    if is_repeat := sweep_id != request.sweep_id:
        with suppress(Conflict):  # past the recheck window
            await recheck(store, caller, sweep_id)
    steps = SweepSteps(store, store.graph, caller.tenant, sweep_id)
    sweep = await progress.report(steps, impact=request.replacement_id is not None)
    sweep.repeats = sweep_id if is_repeat else None
    return sweep


async def read(store: Store, caller: Caller, sweep_id: str, *, impact: bool = False) -> Sweep:
    steps, sweep = await _find(store, caller, sweep_id)
    if sweep["is_clear"]:
        await fence.carry_on(store, caller.tenant, sweep_id)
    return await progress.report(steps, impact=impact)


async def open_copies(store: Store, caller: Caller, sweep_id: str) -> OpenCopies:
    steps, _ = await _find(store, caller, sweep_id)
    found = await steps.one("sweeps/open_copies")
    for copy in found["copies"]:
        copy["locator"] = store.keys.decrypt(copy["encrypted_locator"])
    return OpenCopies.model_validate(found)


async def list_newest(
    store: Store, caller: Caller, unfinished: bool, limit: int, reference: str | None = None
) -> Row:
    caller.require(Role.PRIVACY)
    rows = await store.graph.run(
        "sweeps/list",
        tenant=caller.tenant,
        unfinished=unfinished,
        limit=limit + 1,
        reference=reference,
    )
    return {"sweeps": [row["sweep"] for row in rows[:limit]], "truncated": len(rows) > limit}


async def lift(store: Store, caller: Caller, sweep_id: str) -> Sweep:
    steps, sweep = await _find(store, caller, sweep_id)
    if not kind_of(sweep["kind"]).can_be_lifted:
        cause = f"Only a restriction or a withdrawal can be lifted; this is `{sweep['kind']}`."
        raise InvalidRequest(cause)
    await fence.carry_on(store, caller.tenant, sweep_id)

    async def work(transaction: Transaction, notes: Notes) -> None:
        await SweepSteps(store, transaction, caller.tenant, sweep_id).move(
            ["clearing", "complete", "no_match"],
            state="lifting",
            standing=False,
            lifted_by=caller.name,
            lifted_at=(journal.repeating.get() or datetime.now(UTC)).astimezone(UTC),
        )
        notes.add("lift", sweep_id=sweep_id)

    await journal.transaction(store, caller, work)
    await fence.carry_on(store, caller.tenant, sweep_id)
    return await progress.report(steps)


async def recheck(store: Store, caller: Caller, sweep_id: str) -> Sweep:
    steps, _ = await _find(store, caller, sweep_id)
    connected = [
        name
        for name, sink in store.policy.sinks.items()
        if sink.connector and sink.connector.kind not in CLEARED_ELSEWHERE
    ]
    result = await steps.one("sweeps/tasks/recheck", connected_sinks=connected)
    if result["forgotten"] and not result["readable"]:
        raise Conflict(
            "The sweep's locators are gone, since the recheck window has ended.",
            remedy="Its stores can no longer be read from here.",
        )
    store.work_is_due.set()
    return await progress.report(steps)


async def attest(store: Store, caller: Caller, sweep_id: str, request: Attestation) -> Sweep:
    await _find(store, caller, sweep_id)
    await attestations.attest(store, caller, request, sweep_id)
    return await read(store, caller, sweep_id)


async def mark_notified(store: Store, caller: Caller, sweep_id: str, sink: str) -> Sweep:
    steps, _ = await _find(store, caller, sweep_id)
    if not (await steps.one("sweeps/mark_notified", sink=sink, caller=caller.name))["found"]:
        raise NotFound(f"{sink!r} is not among the sweep's recipients.", field="sink")
    return await progress.report(steps)


async def readmit(store: Store, caller: Caller, subject_ids: list[str]) -> list[str]:
    caller.require(Role.PRIVACY)
    is_repeated = journal.repeating.get() is not None

    async def work(transaction: Transaction, notes: Notes) -> list[str]:
        pseudonyms = (await people.find(store, transaction, caller, subject_ids, exact=True)).ids
        asked = {"caller": caller.name, "subject_ids": pseudonyms, "is_repeated": is_repeated}
        for row in await transaction.run("sweeps/readmit", tenant=caller.tenant, **asked):
            if row["standing"] == "unknown" and not is_repeated:
                raise NotFound(f"There is no subject {row['subject_id']}.", field="subject_ids")
            if row["standing"] == "erasing":
                cause = f"The erasure of {row['subject_id']} is not complete."
                raise Conflict(cause, remedy="Finish it first.", field="subject_ids")
        notes.add("readmit", subject_ids=pseudonyms)
        return pseudonyms

    return await journal.transaction(store, caller, work)


async def _find(store: Store, caller: Caller, sweep_id: str) -> tuple[SweepSteps, Row]:
    caller.require(Role.PRIVACY)
    steps = SweepSteps(store, store.graph, caller.tenant, sweep_id)
    for sweep in await steps.run("sweeps/state"):
        return steps, sweep
    raise NotFound(f"There is no sweep {sweep_id!r}.")
