"""A turn is the use of one connection to Neo4j: waited for, and cut off if Neo4j falls silent.

A statement that waits on a lock keeps its connection. So connections are shared out, and what
goes beyond a caller's share waits here, in nobody else's way.
"""

import asyncio
from time import monotonic
from types import TracebackType
from typing import Any, Self

from provstore.errors import Unavailable
from provstore.server.graph.shares import Shares, working_for

# Neo4j has 400 threads for statements, and several API processes may share it.
CONNECTIONS, PART = 128, 3 / 4
QUEUE_SECONDS = 60
SILENCE_SECONDS = 5
# Java may pause for long under a large transaction, which would be costly to lose.
MOST_GRACE_SECONDS = 60
SILENT = "Neo4j does not answer: it is frozen, down or cut off."


class Turns:
    def __init__(self) -> None:
        self.shares = Shares(CONNECTIONS, PART)
        self.holders: set[asyncio.Task[Any] | None] = set()
        self.waits: set[Wait] = set()
        # What Neo4j's last answer showed to be wrong, and how long ago any answer came.
        self.trouble: str | None = None
        self.silent_seconds = 0.0

    @property
    def fault(self) -> str | None:
        """Why no statement can run now, if none can."""
        return self.trouble or (SILENT if self.silent_seconds >= SILENCE_SECONDS else None)

    def note_silence(self, seconds: float) -> None:
        """Past the limit, each turn gets as long again as it had run before the silence."""
        self.silent_seconds += seconds
        began = monotonic() - self.silent_seconds
        for wait in self.waits:
            grace = min(max(began - wait.since, 0), MOST_GRACE_SECONDS)
            if self.silent_seconds >= SILENCE_SECONDS + grace:
                wait.cut()


class Wait:
    """Time spent waiting for Neo4j. It has no limit for as long as Neo4j shows signs of life."""

    def __init__(self, turns: Turns, since: float) -> None:
        self._turns, self.since = turns, since
        self._limit = asyncio.timeout(None)

    def cut(self) -> None:
        if not self._limit.expired():
            self._limit.reschedule(0)

    async def __aenter__(self) -> None:
        await self._limit.__aenter__()
        self._turns.waits.add(self)

    async def __aexit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self._turns.waits.remove(self)
        try:
            await self._limit.__aexit__(kind, error, trace)
        except TimeoutError:
            raise Unavailable(SILENT) from None


class Turn:
    def __init__(self, turns: Turns) -> None:
        self._turns, self._since = turns, monotonic()
        self._owner, self._task = working_for.get(), asyncio.current_task()
        self._is_inner = self._task in turns.holders

    def waiting(self) -> Wait:
        return Wait(self._turns, self._since)

    async def __aenter__(self) -> Self:
        turns = self._turns
        if fault := turns.fault:
            raise Unavailable(fault)
        if self._is_inner:
            # Those who fill the share may be waiting for the locks of this task's outer turn.
            turns.shares.take_anyway(self._owner)
        elif not turns.shares.take(self._owner):
            await self._queue()
        turns.holders.add(self._task)
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        turns = self._turns
        if not self._is_inner:
            turns.holders.discard(self._task)
        turns.shares.give_back(self._owner)
        if kind is None:
            turns.silent_seconds = 0

    async def _queue(self) -> None:
        try:
            async with asyncio.timeout(QUEUE_SECONDS), self.waiting():
                await self._turns.shares.wait_and_take(self._owner)
        except TimeoutError:
            raise Unavailable(
                "This caller's earlier requests are still waiting in Neo4j."
            ) from None
