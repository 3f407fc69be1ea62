"""What the privacy team has yet to do. The cost is that of what is open, not of what is done."""

from provstore.model.access import Caller, Role
from provstore.model.queries import MOST_ROWS
from provstore.server.graph.connection import Row
from provstore.server.service.browsing.found import Found
from provstore.server.service.queries import saved
from provstore.server.state import Store

WARNING_DAYS = 7
LATEST_DECISIONS = 1_000


async def due(store: Store, caller: Caller) -> dict[str, list[Row]]:
    """The `requests`, `recipients`, `holds`, `copies` and `alarms`, each most urgent first."""
    caller.require(Role.PRIVACY)
    tenant = caller.tenant
    requests: dict[tuple[str, ...], Row] = {}
    for row in (await saved.consult(store, caller, "requests-due", limit=MOST_ROWS)).records:
        key = ("request", row["reference"]) if row["reference"] else ("sweep", row["sweep_id"])
        first: Row = row | {"right": row["right"] or row["kind"], "waiting_for": []}
        requests.setdefault(key, first)["waiting_for"] += _waiting_for(row)
    named = await store.graph.run("reports/duties/people", tenant=tenant, due=[*requests.values()])
    (others,) = await store.graph.run(
        "reports/duties/others", tenant=tenant, warning_days=WARNING_DAYS
    )
    return {"requests": [row["due"] for row in named], **others}


async def quarantine(store: Store, caller: Caller, state: str, limit: int) -> tuple[int, Found]:
    """How many objects, and a row for each of an object's sinks. It is the verifiers' queue."""
    caller.require(Role.PRIVACY, Role.VERIFIER)
    terms = {"state": state, "sink": None, "policy_version": store.policy.version}
    (found,) = await store.graph.run(
        "reports/duties/quarantine", tenant=caller.tenant, limit=limit + 1, **terms
    )
    return found["objects"], Found.first(limit, found["rows"])


async def latest_denials(store: Store, caller: Caller) -> list[Row]:
    caller.require(Role.PRIVACY)
    terms = {"sinks": [*store.policy.sinks], "examined": LATEST_DECISIONS}
    return await store.graph.run("reports/duties/denials", tenant=caller.tenant, **terms)


async def latest_audit(store: Store, caller: Caller) -> Row | None:
    caller.require(Role.PRIVACY)
    return next(iter(await store.graph.run("admin/latest_audit")), None)


def _waiting_for(row: Row) -> list[str]:
    if not row["sweep_id"]:
        return ["work that answers it"]
    held = [f"objects under a hold: {row['objects_on_hold']}"] if row["objects_on_hold"] else []
    return [*row["open_copies"], *held, *(f"{sink} to be told" for sink in row["to_notify"])]
