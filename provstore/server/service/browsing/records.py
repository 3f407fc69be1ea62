"""Lists of requests, sweeps, holds and windows: the newest first, read in an index's own order."""

from datetime import date

from provstore.model.access import Caller, Role
from provstore.server.graph.connection import Row
from provstore.server.service.browsing.found import Found
from provstore.server.state import Store


async def starting_with(store: Store, caller: Caller, text: str, limit: int) -> dict[str, Found]:
    """By the start of a reference or id, as it was typed or in either letter case."""
    caller.require(Role.PRIVACY)
    starts = sorted({text, text.upper(), text.lower()})
    (found,) = await store.graph.run(
        "reports/search/records", tenant=caller.tenant, starts=starts, limit=limit + 1
    )
    return {name: Found.first(limit, rows) for name, rows in found.items()}


async def requests(
    store: Store, caller: Caller, limit: int, until: date | None = None, *, only_open: bool
) -> Found:
    statement = "sweeps/requests/list_open" if only_open else "sweeps/requests/list"
    return await _list(store, caller, statement, limit, until)


async def sweeps(
    store: Store,
    caller: Caller,
    kinds: list[str],
    limit: int,
    until: date | None = None,
    *,
    only_standing: bool = False,
) -> Found:
    terms = {"kinds": kinds, "standings": [True] if only_standing else [True, False]}
    return await _list(store, caller, "reports/search/sweeps", limit, until, **terms)


async def unfinished_sweeps(store: Store, caller: Caller, limit: int) -> Found:
    return await _list(store, caller, "reports/search/unfinished_sweeps", limit, None)


async def holds(
    store: Store, caller: Caller, limit: int, until: date | None = None, *, active: bool
) -> Found:
    return await _list(store, caller, "reports/search/holds", limit, until, active=active)


async def open_windows(store: Store, caller: Caller) -> list[Row]:
    caller.require(Role.APPROVER, Role.PRIVACY)
    sinks = [name for name, sink in store.policy.sinks.items() if sink.diagnostic]
    rows = await store.graph.run("reports/search/windows", tenant=caller.tenant, sinks=sinks)
    return [row["window"] for row in rows]


async def _list(
    store: Store, caller: Caller, statement: str, limit: int, until: date | None, **terms: object
) -> Found:
    caller.require(Role.PRIVACY)
    end = until and f"{until}T23:59:59.999999999Z"
    rows = await store.graph.run(
        statement, tenant=caller.tenant, limit=limit + 1, until=end, **terms
    )
    return Found.first(limit, [item for row in rows for item in row.values()])
