"""The server's own worker, for the connectors that the policy names or once named."""

import asyncio
from collections import defaultdict
from typing import Self

from provstore.errors import InvalidPolicy
from provstore.model.tasks import Task, TaskClaim, TaskReport, TaskReports
from provstore.recall.connector import CLEARED_ELSEWHERE, Connector, open_connector
from provstore.recall.worker import clear
from provstore.server.service import policies, tasks
from provstore.server.service.policies import PlacedConnector
from provstore.server.state import Store


class Clearer:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._current: dict[str, PlacedConnector] = {}
        self._opened: dict[str, Connector | None] = {}

    @classmethod
    async def open(cls, store: Store) -> Self:
        """Fails on a mistake in a connector's options, though not on a store that is down."""
        clearer = cls(store)
        # A sink that has left the policy may still hold copies, and they must still be reached.
        for row in await store.graph.run("task/former_sinks"):
            if former := await clearer._former(row["sink"], row["policy_version"]):
                clearer._current[row["sink"]] = former
        for name, sink in store.policy.sinks.items():
            if placed := policies.placed_connector(store, sink):
                clearer._current[name] = placed
                try:
                    clearer._connector(placed)
                except InvalidPolicy as error:
                    raise InvalidPolicy(
                        error.detail, remedy=error.remedy, field=f"sinks.{name}"
                    ) from None
        return clearer

    @property
    def sinks(self) -> list[str]:
        return [
            n for n, placed in self._current.items() if placed.spec.kind not in CLEARED_ELSEWHERE
        ]

    async def clear_batch(self, tenant: str, sink: str) -> bool:
        """Whether there was anything to do."""
        leased = await tasks.claim(self._store, tenant, TaskClaim(sink=sink))
        if not (batch := leased.lease.tasks):
            return False
        current = self._current[sink]
        reports = {report.copy_id: report for report in await self._clear(current, batch)}
        # If the policy has moved the sink, what is not found in the new place may be in the old.
        missing: dict[str, list[Task]] = defaultdict(list)
        for task in batch:
            if reports[task.copy_id].outcome == "never_found":
                missing[leased.policy_versions[task.copy_id]].append(task)
        for version, part in missing.items():
            former = await self._former(sink, version)
            if former and former != current and former.spec.kind not in CLEARED_ELSEWHERE:
                reports |= {report.copy_id: report for report in await self._clear(former, part)}
        lease_id = leased.lease.lease_id
        await tasks.report(
            self._store,
            tenant,
            TaskReports(lease_id=lease_id, sink=sink, reports=[*reports.values()]),
        )
        return True

    async def _clear(self, placed: PlacedConnector, batch: list[Task]) -> list[TaskReport]:
        try:
            connector = self._connector(placed)
        except InvalidPolicy as error:
            return [
                TaskReport(copy_id=t.copy_id, outcome="failed", error=error.detail) for t in batch
            ]
        assert connector is not None
        return await asyncio.to_thread(clear, connector, batch)

    def _connector(self, placed: PlacedConnector) -> Connector | None:
        if (key := placed.model_dump_json()) not in self._opened:
            self._opened[key] = open_connector(placed.spec, placed.base)
        return self._opened[key]

    async def _former(self, sink: str, policy_version: str) -> PlacedConnector | None:
        (row,) = await self._store.graph.run(
            "task/former_connector", sink=sink, policy_version=policy_version
        )
        if row["encrypted_connector"] is None:
            return None
        return PlacedConnector.model_validate_json(
            self._store.keys.decrypt(row["encrypted_connector"])
        )
