"""Carries a sweep from its roots to its end. Any server can take it up at any point.

    fencing -> clearing -> complete      and for a restriction      complete -> lifting -> lifted

The fence holds because writers lock a parent before they read it. Once a pass finds nothing that
is not yet a member, every writer has either committed a child that was found, or will see the
fence. Each step is safe to repeat, and commits in chunks so that no lock is held for long.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import orjson

from provstore.server.graph.connection import Row, Runner, Transaction
from provstore.server.service import selection
from provstore.server.state import Store

PASS_NODES = 250_000
CHUNK_NODES = 5_000
_TELLS_RECIPIENTS = ("erase", "revoke", "restrict", "reclassify")


@dataclass
class Sweeping:
    """One sweep's steps. On a transaction that is rolled back they make a dry run."""

    store: Store
    runner: Runner
    tenant: str
    sweep_id: str

    async def run(self, statement: str, **parameters: Any) -> list[Row]:
        return await self.runner.run(
            statement, tenant=self.tenant, sweep_id=self.sweep_id, **parameters
        )

    async def one(self, statement: str, **parameters: Any) -> Row:
        (row,) = await self.run(statement, **parameters)
        return row

    async def in_chunks(self, statement: str, nodes: list[str], **parameters: Any) -> None:
        for chunk in _chunks(nodes):
            await self.run(statement, nodes=chunk, **parameters)

    async def members(self) -> list[str]:
        return list((await self.one("sweep/members"))["nodes"])

    async def move(self, states: list[str], **changes: Any) -> str:
        return str((await self.one("sweep/move", states=states, changes=changes))["state"])

    async def fence(self, sweep: Row) -> None:
        """Give every envelope in reach the sweep's effect, and order its copies deleted."""
        while await self._pass(sweep["is_correction"]):
            pass
        if sweep["kind"] == "reclassify":
            await self._relabel(orjson.loads(sweep["labels"]))
        if sweep["kind"] in _TELLS_RECIPIENTS:
            await self.run("sweep/note_recipients")
        await self.run("hold/apply", released=False)

    async def release(self) -> None:
        await self.in_chunks("sweep/release", await self.members())
        await self.run("sweep/release_subjects")

    async def _pass(self, is_correction: bool) -> bool:
        """Whether another pass is needed."""
        reached = (await self.one("sweep/reach", limit=PASS_NODES))["nodes"]
        nodes = reached
        if is_correction:
            spared = set((await self.one("sweep/spare", nodes=reached))["nodes"])
            nodes = [node for node in reached if node not in spared]
        sinks = self.store.policy.sinks
        current_only = [name for name, sink in sinks.items() if sink.current_only]
        await self.in_chunks("sweep/fence", nodes, sinks=[*sinks], current_only_sinks=current_only)
        return bool(nodes) or len(reached) == PASS_NODES

    async def _relabel(self, labels: Row) -> None:
        identifiable = set((await self.one("sweep/identifiable_members"))["nodes"])
        members = await self.members()
        anonymous = {k: v for k, v in labels.items() if k not in ("subject_ids", "mentioned_ids")}
        for nodes, given in (
            ([node for node in members if node in identifiable], labels),
            ([node for node in members if node not in identifiable], anonymous),
        ):
            version = self.store.policy.version
            await self.in_chunks("sweep/relabel", nodes, labels=given, policy_version=version)


async def carry_on(store: Store, tenant: str, sweep_id: str) -> None:
    """Take the sweep as far as it can go without waiting for a store or a hold."""
    steps = Sweeping(store, store.graph, tenant, sweep_id)
    sweep = await steps.one("sweep/state")
    if sweep["state"] == "fencing":
        await _finish_fence(steps, sweep)
        store.work_is_due.set()
        sweep = await steps.one("sweep/state")
    if sweep["state"] == "lifting":
        await steps.release()
        await steps.move(["lifting"], state="lifted")
    elif sweep["is_clear"]:
        if sweep["kind"] in ("erase", "expire"):
            days = store.settings.record_days
            await steps.in_chunks("sweep/strip", await steps.members(), record_days=days)
        await steps.run("sweep/complete")


async def _finish_fence(steps: Sweeping, sweep: Row) -> None:
    await steps.fence(sweep)
    if sweep["kind"] == "reclassify":
        await _revoke_what_lost_its_basis(steps)
        await steps.move(["fencing"], standing=False)
        await steps.release()
    matched = (await steps.one("sweep/state"))["matched"]
    await steps.move(["fencing"], state="clearing" if matched else "no_match")


async def _revoke_what_lost_its_basis(steps: Sweeping) -> None:
    fallen = (await steps.one("sweep/fallen_verifications"))["verification_ids"]
    if not fallen:
        return

    async def open_revocation(transaction: Transaction) -> Row:
        reason = "The authority was downgraded."
        this = await selection.open_own(transaction, steps.tenant, "revoke", reason)
        await selection.select_work(transaction, this, verification_ids=fallen)
        return this

    await carry_on(steps.store, **await steps.store.graph.transaction(open_revocation))


def _chunks(nodes: list[str]) -> Iterator[list[str]]:
    return (nodes[start : start + CHUNK_NODES] for start in range(0, len(nodes), CHUNK_NODES))
