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
    shared = _concerning_others(found["items"])
    for item in found["items"]:
        item["concerns_others"] = item["object_id"] in shared
        for copy in item["copies"]:
            copy["locator"] = store.keys.decrypt(copy["encrypted_locator"])
    about = named.findings | {"subject_ids": named.named, "requested_by": caller.name}
    return asked | recorded | found | about


def _concerning_others(items: list[Row]) -> set[str]:
    children = defaultdict(list)
    for item in items:
        for parent_id in item["parent_ids"]:
            children[parent_id].append(item["object_id"])
    return reachable((item["object_id"] for item in items if item["brings_in_others"]), children)
