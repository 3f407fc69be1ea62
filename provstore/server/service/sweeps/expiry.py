"""Erases what is past its time: envelopes, copies, and what tombstones keep."""

from functools import partial

from provstore.server.graph.connection import Row, Transaction
from provstore.server.service.sweeps import fence, selection
from provstore.server.state import Store

CHUNK = 10_000


async def expire(store: Store) -> None:
    for due in await store.graph.run("sweeps/upkeep/due_tenants"):
        tenant, job = due["tenant"], due["job"]
        if job == "erase":
            while sweep := await store.graph.transaction(partial(_open_sweep, tenant)):
                await fence.carry_on(store, **sweep)
        else:
            done = {"count": CHUNK}
            while done["count"] == CHUNK:
                (done,) = await store.graph.run(f"sweeps/upkeep/{job}", tenant=tenant, limit=CHUNK)


async def _open_sweep(tenant: str, transaction: Transaction) -> Row | None:
    this = await selection.open_own(transaction, tenant, "expire", "The retention period ended.")
    (found,) = await transaction.run("sweeps/upkeep/select_expired", **this, limit=CHUNK)
    if found["selected"]:
        return this
    await transaction.roll_back()
    return None
