"""Answers a subject's request for access. The answer shows locators, so it is recorded."""

from collections import defaultdict

from provstore.model.access import Caller, Role
from provstore.model.reach import reachable
from provstore.model.subjects import AccessReport, AccessRequest
from provstore.server.graph.connection import Row
from provstore.server.service import people, subjects
from provstore.server.service.digests import digest
from provstore.server.service.sweeps.requests import joining
from provstore.server.state import Store

FIELDS = (
    *("object_id", "kind", "transform", "parent_ids", "source_principal", "status", "sensitivity"),
    *("purposes", "withdrawn_purposes", "created_at", "expires_at", "held"),
)


async def make(store: Store, caller: Caller, request: AccessRequest) -> AccessReport:
    return AccessReport.model_validate(await gather(store, caller, request))


async def gather(store: Store, caller: Caller, request: AccessRequest) -> Row:
    """Shaped as `AccessReport`, with times as text."""
    caller.require(Role.PRIVACY)
    subjects.refuse_naming(request.subject_ids, reference=request.reference)
    tenant = caller.tenant
    named = await people.find(store, store.graph, caller, request.subject_ids, exact=request.exact)
    asked = request.model_dump(exclude={"exact"}) | {"subject_ids": named.named + named.linked}
    recorded = await joining.record_report(store, caller, asked | {"digest": digest(asked)})
    (found,) = await store.graph.run(
        "reports/access_items", tenant=tenant, subject_ids=asked["subject_ids"]
    )
    items = _items(store, found)
    about = named.findings | {"subject_ids": named.named, "requested_by": caller.name}
    shown = {name: asked[name] for name in ("report_id", "reference")}
    return shown | recorded | about | {"items": items}


def _items(store: Store, found: Row) -> list[Row]:
    items: dict[str, Row] = {
        values[0]: dict(zip(FIELDS, values, strict=True), copies=[], recipients=[])
        for values in found["items"]
    }
    for copy in found["copies"]:
        copy["locator"] = store.keys.decrypt(copy.pop("encrypted_locator"))
        items[copy.pop("object_id")]["copies"].append(copy)
    for object_ids, delivery in found["deliveries"]:
        for object_id in object_ids:
            items[object_id]["recipients"].append(delivery)
    children = defaultdict(list)
    for object_id, item in items.items():
        for parent_id in item["parent_ids"]:
            children[parent_id].append(object_id)
    shared = reachable(found["others_enter"], children)
    for object_id, item in items.items():
        item["concerns_others"] = object_id in shared
    return list(items.values())
