"""What a page says of one request, person, object, sweep or hold, beyond the API's reply."""

from provstore.errors import NotFound
from provstore.model.access import Caller, Role
from provstore.server.graph.connection import Row
from provstore.server.service.envelopes import lineage
from provstore.server.state import Store


async def of_request(store: Store, caller: Caller, reference: str) -> Row:
    return await _one(store, caller, "request", reference=reference)


async def of_person(store: Store, caller: Caller, pseudonyms: list[str]) -> Row:
    return await _one(store, caller, "person", subject_ids=pseudonyms)


async def of_object(store: Store, caller: Caller, object_id: str) -> Row:
    """Other readers than `privacy` learn only how it was made."""
    caller.require(*lineage.READERS)
    this = {"tenant": caller.tenant, "object_id": object_id}
    for row in await store.graph.run("reports/details/object", **this):
        return row if caller.has(Role.PRIVACY) else {"made": row["made"]}
    raise lineage.unknown(object_id)


async def of_sweep(store: Store, caller: Caller, sweep_id: str) -> Row:
    return await _one(store, caller, "sweep", sweep_id=sweep_id)


async def of_hold(store: Store, caller: Caller, hold_id: str) -> Row:
    """With the sweeps that wait for it, and for each the other holds that it waits for."""
    found, waiting = await _one(store, caller, "hold", hold_id=hold_id), []
    for sweep in await store.graph.run("reports/details/clearing_sweeps", tenant=caller.tenant):
        holds = await holds_blocking(store, caller, sweep["sweep"]["sweep_id"])
        others = [hold["hold_id"] for hold in holds if hold["hold_id"] != hold_id]
        if len(others) < len(holds):
            waiting.append(sweep["sweep"] | {"other_hold_ids": others})
    return found | {"waiting": waiting}


async def holds_blocking(store: Store, caller: Caller, sweep_id: str) -> list[Row]:
    caller.require(Role.PRIVACY)
    rows = await store.graph.run("sweeps/holds/blocking", tenant=caller.tenant, sweep_id=sweep_id)
    return [hold for row in rows for hold in row["holds"]]


async def _one(store: Store, caller: Caller, kind: str, **named: object) -> Row:
    caller.require(Role.PRIVACY)
    for row in await store.graph.run(f"reports/details/{kind}", tenant=caller.tenant, **named):
        return row
    raise NotFound(f"There is no such {kind}.")
