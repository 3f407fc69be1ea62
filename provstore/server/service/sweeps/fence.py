"""Carries a sweep from its roots to its end. Any server can take it up at any point.

    fencing -> clearing -> complete      and if it can be lifted      complete -> lifting -> lifted

The fence holds because writers lock a parent before they read it. Once a pass finds nothing that
is not yet a member, every writer has either committed a child that was found, or will see the
fence. Each step is safe to repeat, and commits in chunks so that no lock is held for long.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

import orjson

from provstore.errors import Unavailable
from provstore.model.batches import batches
from provstore.model.sweep_kinds import kind_of
from provstore.server.graph.connection import Row, Runner
from provstore.server.service.sweeps import seals, selection
from provstore.server.state import Store

PASS_NODES = 250_000
CHUNK_NODES = 5_000

# Only saves work: upkeep would otherwise repeat the steps of a request that is still at them.
_being_carried: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()
_detached: set[asyncio.Task[None]] = set()


@dataclass
class SweepSteps:
    """One sweep's steps."""

    store: Store
    runner: Runner
    tenant: str
    sweep_id: str

    async def run(self, statement: str, /, **parameters: Any) -> list[Row]:
        return await self.runner.run(
            statement, tenant=self.tenant, sweep_id=self.sweep_id, **parameters
        )

    async def one(self, statement: str, /, **parameters: Any) -> Row:
        (row,) = await self.run(statement, **parameters)
        return row

    async def in_chunks(self, statement: str, nodes: list[str], **parameters: Any) -> list[Row]:
        chunks = batches(nodes, CHUNK_NODES)
        return [row for c in chunks for row in await self.run(statement, nodes=c, **parameters)]

    async def until_settled(self, find: str, change: str, **parameters: Any) -> None:
        """Change envelopes, parents first, until a pass changes none and so has missed no child."""
        is_changing = True
        while is_changing:
            rows = await self.in_chunks(change, (await self.one(find))["nodes"], **parameters)
            is_changing = any(row["changed"] for row in rows)

    async def members(self) -> list[str]:
        return list((await self.one("sweeps/members"))["nodes"])

    async def held(self) -> dict[str, str]:
        """The ids of the members that a hold keeps, by their nodes."""
        if not await self.run("sweeps/holds/any"):
            return {}
        return dict((await self.one("sweeps/holds/members"))["members"])

    async def move(self, states: list[str], **changes: Any) -> str:
        return str((await self.one("sweeps/move", states=states, changes=changes))["state"])

    async def fence(self, sweep: Row) -> None:
        """Give every envelope in reach the sweep's effect, and order its copies deleted."""
        kind = kind_of(sweep["kind"])
        version = self.store.policy.version
        if kind.renews:
            await self.until_settled(
                "sweeps/renewals/due", "sweeps/renewals/renew", policy_version=version
            )
            return
        while await self._pass(sweep["is_correction"]):
            pass
        if kind.relabels:
            await self._relabel(orjson.loads(sweep["labels"]))
        if kind.withdraws:
            nodes = await self.members()
            await self.in_chunks("sweeps/withdrawals/recall", nodes, policy_version=version)
        if kind.tells_recipients:
            await self.run("sweeps/note_recipients")
        await self.in_chunks("sweeps/holds/withhold", list(await self.held()))

    async def fallen_verifications(self, sweep: Row) -> list[str]:
        """Those whose authority a reclassification puts below the level that they gave."""
        integrity = orjson.loads(sweep["labels"] or "{}").get("integrity")
        found = await self.one("sweeps/fallen_verifications", integrity=integrity)
        return list(found["verification_ids"])

    async def end_fence(self, state: str = "clearing") -> None:
        matched = (await self.one("sweeps/state"))["matched"]
        await self.move(["fencing"], state=state if matched else "no_match", stripped=None)

    async def release(self, sweep: Row) -> None:
        # This takes the subjects' locks, so it also outwaits whoever is admitting marked data.
        await self.run("sweeps/release_subjects")
        if kind_of(sweep["kind"]).withdraws:
            await self.until_settled("sweeps/withdrawals/marked", "sweeps/withdrawals/unmark")
        else:
            await self.in_chunks("sweeps/release", await self.members())

    async def _pass(self, is_correction: bool) -> bool:
        """Whether another pass is needed."""
        reached = (await self.one("sweeps/reach", limit=PASS_NODES))["nodes"]
        nodes = reached
        if is_correction:
            spared = set((await self.one("sweeps/spare", nodes=reached))["nodes"])
            nodes = [node for node in reached if node not in spared]
        sinks = self.store.policy.sinks
        current_only = [name for name, sink in sinks.items() if sink.current_only]
        await self.in_chunks("sweeps/fence", nodes, sinks=[*sinks], current_only_sinks=current_only)
        return bool(nodes) or len(reached) == PASS_NODES

    async def _relabel(self, labels: Row) -> None:
        identifiable = set((await self.one("sweeps/identifiable_members"))["nodes"])
        members = await self.members()
        anonymous = {k: v for k, v in labels.items() if k not in ("subject_ids", "mentioned_ids")}
        for nodes, given in (
            ([node for node in members if node in identifiable], labels),
            ([node for node in members if node not in identifiable], anonymous),
        ):
            version = self.store.policy.version
            await self.in_chunks("sweeps/relabel", nodes, labels=given, policy_version=version)


async def carry_on(store: Store, tenant: str, sweep_id: str, *, patient: bool = True) -> None:
    """Take the sweep as far as it can go without waiting for a store or a hold.

    Unless `patient`, a large erasure is only fenced, and made into tombstones in the background.
    """
    steps = SweepSteps(store, store.graph, tenant, sweep_id)
    async with _being_carried.setdefault((tenant, sweep_id), asyncio.Lock()):
        sweep = await steps.one("sweeps/state")
        if sweep["state"] == "fencing":
            await _finish_fence(steps, sweep)
            store.work_is_due.set()
            sweep = await steps.one("sweeps/state")
        if sweep["state"] == "lifting":
            await steps.release(sweep)
            await steps.move(["lifting"], state="lifted")
        elif sweep["state"] == "clearing":
            if patient or not kind_of(sweep["kind"]).strips or sweep["size"] <= CHUNK_NODES:
                await _conclude(steps, sweep)
            else:
                _in_background(store, tenant, sweep_id)


def _in_background(store: Store, tenant: str, sweep_id: str) -> None:
    async def go_on() -> None:
        with suppress(Unavailable):  # upkeep takes it up again
            await carry_on(store, tenant, sweep_id)

    _detached.add(task := asyncio.create_task(go_on()))
    task.add_done_callback(_detached.discard)


async def _conclude(steps: SweepSteps, sweep: Row) -> None:
    held: dict[str, str] = {}
    # Tombstones do not wait for copies: one sink that nobody attests would keep them all whole.
    if kind_of(sweep["kind"]).strips and (sweep["is_clear"] or not sweep["is_stripped"]):
        if nodes := (await steps.one("sweeps/unstripped"))["nodes"]:
            held = await steps.held()
        free = [node for node in nodes if node not in held]
        await steps.in_chunks("sweeps/strip", free, record_days=steps.store.settings.record_days)
        if not sweep["is_stripped"]:
            await steps.move(["clearing"], stripped=True)
    if sweep["is_clear"] and not held:
        await seals.complete(steps.store, {"tenant": steps.tenant, "sweep_id": steps.sweep_id})


async def _finish_fence(steps: SweepSteps, sweep: Row) -> None:
    await steps.fence(sweep)
    if kind_of(sweep["kind"]).relabels:
        if fallen := await steps.fallen_verifications(sweep):
            opening = partial(selection.open_revocation, tenant=steps.tenant, fallen_ids=fallen)
            await carry_on(steps.store, **await steps.store.graph.transaction(opening))
        await steps.move(["fencing"], standing=False)
        await steps.release(sweep)
    if kind_of(sweep["kind"]).renews:
        await steps.move(["fencing"], standing=False)
    await steps.end_fence()
