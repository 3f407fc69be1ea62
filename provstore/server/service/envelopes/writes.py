"""Admission and derivation. Labels are computed by `cypher/envelopes/record.cypher`, not here."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

from provstore.errors import ProvstoreError
from provstore.model.access import Caller, Role
from provstore.model.envelopes import EnvelopeBatch, EnvelopeRequest
from provstore.server.graph.connection import Row, Runner, Transaction
from provstore.server.service import subjects
from provstore.server.service.envelopes import envelope_rows, versions
from provstore.server.service.envelopes.envelope_rows import Write
from provstore.server.service.envelopes.outcomes import Recorded, outcome_of
from provstore.server.service.sweeps import fence
from provstore.server.state import Store


async def record(
    store: Store, caller: Caller, requests: list[EnvelopeRequest], *, is_batch: bool = True
) -> list[Row]:
    """The envelopes as replies show them, in the order of `requests`."""
    caller.require(Role.WRITER, Role.AUTHORITY)
    write = envelope_rows.prepare(store.keys, caller, requests, is_batch)
    return (await _recorded(store, caller, write)).envelopes


async def record_batch(store: Store, caller: Caller, batch: EnvelopeBatch) -> Row:
    """Shaped as `RecordedBatch`."""
    caller.require(Role.WRITER, Role.AUTHORITY)
    write = envelope_rows.prepare(store.keys, caller, batch.envelopes, is_batch=True)
    write.skips_blocked = batch.skip_blocked
    recorded = await _recorded(store, caller, write)
    return {"envelopes": recorded.envelopes, "skipped": recorded.skipped}


async def _recorded(store: Store, caller: Caller, write: Write) -> Recorded:
    if any("source_key" in row for row in write.rows):
        return await _record_versions(store, caller, write)
    return await store.commits.submit(
        ("record", caller.tenant, caller.name),
        write,
        partial(_commit, store, caller),
        rows=len(write.rows),
        locks=frozenset((caller.tenant, id_) for id_ in (*write.parent_ids, *write.subjects)),
    )


async def _commit(
    store: Store, caller: Caller, writes: list[Write]
) -> Sequence[Recorded | Exception]:
    # A refused group writes nothing, so lone ones need no transaction to roll back: one round trip.
    if all(len(write.groups) == 1 and not write.subjects for write in writes):
        return await _run(store.graph, caller, writes)
    return await store.graph.transaction(partial(_all_or_nothing, caller, writes))


async def _record_versions(store: Store, caller: Caller, write: Write) -> Recorded:
    async def work(transaction: Transaction) -> tuple[Recorded, str | None]:
        change = await versions.compare(store, transaction, caller, write)
        (recorded,) = await _all_or_nothing(caller, [change.write], transaction)
        return recorded, await versions.advance(transaction, caller, change, recorded.new_ids)

    recorded, sweep_id = await store.graph.transaction(work)
    if sweep_id:
        await fence.carry_on(store, caller.tenant, sweep_id)
    return recorded


async def _all_or_nothing(
    caller: Caller, writes: list[Write], transaction: Transaction
) -> list[Recorded]:
    recorded = []
    for outcome in await _run(transaction, caller, writes):
        if isinstance(outcome, ProvstoreError):
            raise outcome
        recorded.append(outcome)
    return recorded


async def _run(
    runner: Runner, caller: Caller, writes: list[Write]
) -> list[Recorded | ProvstoreError]:
    (reply,) = await runner.run("envelopes/record", **parameters(caller, writes))
    results = iter(reply["results"])
    return [outcome_of(write, [*islice(results, len(write.groups))]) for write in writes]


def parameters(caller: Caller, writes: list[Write]) -> Row:
    entering: dict[str, subjects.OwnId | None] = {}
    for write in writes:
        entering |= {id_: own or entering.get(id_) for id_, own in write.subjects.items()}
    return {
        "tenant": caller.tenant,
        "caller": caller.name,
        "rows": [group for write in writes for group in write.groups],
        "subjects": subjects.in_locking_order(entering),
        "locked_ids": sorted({id_ for write in writes for id_ in write.parent_ids}),
    }
