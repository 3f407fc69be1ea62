"""Hands out copies to delete under a lease, and takes the reports. Tasks live on the copies."""

from dataclasses import dataclass

from provstore.errors import Forbidden
from provstore.model.access import Caller
from provstore.model.base import new_id
from provstore.model.tasks import Task, TaskClaim, TaskLease, TaskReports
from provstore.server.state import Store


@dataclass
class Leased:
    lease: TaskLease
    # The policy version under which each copy was registered.
    policy_versions: dict[str, str]


async def claim_as(store: Store, caller: Caller, request: TaskClaim) -> TaskLease:
    _require_worker(caller, request.sink)
    return (await claim(store, caller.tenant, request)).lease


async def report_as(store: Store, caller: Caller, request: TaskReports) -> int:
    _require_worker(caller, request.sink)
    return await report(store, caller.tenant, request)


async def claim(store: Store, tenant: str, request: TaskClaim) -> Leased:
    """No tasks means that none is due."""
    lease_id = new_id()
    while True:
        (claimed,) = await store.graph.run(
            "task/claim",
            tenant=tenant,
            sink=request.sink,
            limit=request.limit,
            lease_id=lease_id,
            lease_seconds=store.settings.task_lease_seconds,
        )
        if claimed["tasks"] or claimed["looked_at"] < request.limit:
            break
    tasks = [
        Task(copy_id=row["copy_id"], locator=store.keys.decrypt(row["encrypted_locator"]))
        for row in claimed["tasks"]
    ]
    versions = {row["copy_id"]: row["policy_version"] for row in claimed["tasks"]}
    return Leased(TaskLease(lease_id=lease_id, sink=request.sink, tasks=tasks), versions)


async def report(store: Store, tenant: str, request: TaskReports) -> int:
    (taken,) = await store.graph.run(
        "task/report",
        tenant=tenant,
        recheck_days=store.settings.recheck_days,
        **request.model_dump(),
    )
    return int(taken["accepted"])


def _require_worker(caller: Caller, sink: str) -> None:
    if not caller.works_for(sink):
        raise Forbidden(f"This needs the `worker` role for the sink {sink!r}.")
