"""Lets writes that arrive while a commit is under way share the next one.

Writes queue in lanes, and one that finds its lane idle goes at once. A commit that takes more than
a moment is overdue: it probably waits for a lock. It leaves the lane, and only writes that need one
of its locks wait for it. If its own writes need different locks, it is called off first, and they
go on apart. Every write is safe to repeat, so calling a commit off loses nothing.
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias, TypeVar

from provstore.errors import Unavailable

W = TypeVar("W")
R = TypeVar("R")
# Commits several writes, and gives for each its result or its own failure.
Commit: TypeAlias = Callable[[list[W]], Awaitable[Sequence[R | Exception]]]
Locks: TypeAlias = frozenset[Hashable]

_MOMENT_SECONDS = 0.5
# A larger write gains nothing from company, and would keep small ones waiting.
_SHARED_ROWS = 32
_SHARED_LOCKS = 1_000


@dataclass
class _Waiting:
    write: Any
    locks: Locks
    commit: Commit[Any, Any]
    outcome: asyncio.Future[Any]


class SharedCommits:
    def __init__(self) -> None:
        self._lanes: dict[Hashable, list[_Waiting]] = {}
        self._drains: set[asyncio.Task[None]] = set()
        self._overdue: dict[asyncio.Task[None], Locks] = {}

    async def submit(
        self, lane: Hashable, write: W, commit: Commit[W, R], *, rows: int, locks: Locks
    ) -> R:
        """All writes of one `lane` must be ones that the same `commit` can take."""
        outcome: asyncio.Future[R] = asyncio.get_running_loop().create_future()
        waiting = _Waiting(write, locks, commit, outcome)
        if rows > _SHARED_ROWS or len(locks) > _SHARED_LOCKS:
            await _commit([waiting])
        else:
            self._queue(lane, waiting)
        return await outcome

    def _queue(self, lane: Hashable, waiting: _Waiting, _after: object = None) -> None:
        if lane not in self._lanes:
            self._lanes[lane] = []
            self._drains.add(drain := asyncio.create_task(self._drain(lane)))
            drain.add_done_callback(self._drains.discard)
        self._lanes[lane].append(waiting)

    async def _drain(self, lane: Hashable) -> None:
        while group := self._take_ready(lane):
            commit = asyncio.create_task(_commit(group))
            await asyncio.wait([commit], timeout=_MOMENT_SECONDS)
            if not commit.done():
                self._set_aside(group, commit)
        del self._lanes[lane]

    def _take_ready(self, lane: Hashable) -> list[_Waiting]:
        queued, self._lanes[lane], ready = self._lanes[lane], [], []
        for waiting in queued:
            ahead = (task for task, locks in self._overdue.items() if locks & waiting.locks)
            if overdue := next(ahead, None):
                overdue.add_done_callback(partial(self._queue, lane, waiting))
            else:
                ready.append(waiting)
        return ready

    def _set_aside(self, group: list[_Waiting], commit: asyncio.Task[None]) -> None:
        parts = defaultdict(list)
        for waiting in group:
            parts[waiting.locks].append(waiting)
        if len(parts) > 1:
            commit.cancel()
        for locks, part in parts.items():
            task = asyncio.create_task(_commit(part)) if len(parts) > 1 else commit
            self._overdue[task] = locks
            task.add_done_callback(self._overdue.pop)


async def _commit(group: list[_Waiting]) -> None:
    results = await _separately_if_need_be([one.write for one in group], group[0].commit)
    for waiting, result in zip(group, results, strict=True):
        if waiting.outcome.done():
            continue
        if isinstance(result, Exception):
            waiting.outcome.set_exception(result)
        else:
            waiting.outcome.set_result(result)


async def _separately_if_need_be(writes: list[W], commit: Commit[W, R]) -> Sequence[R | Exception]:
    try:
        return await commit(writes)
    except Exception as error:
        if len(writes) == 1 or isinstance(error, Unavailable):
            return [error] * len(writes)
    return [(await _separately_if_need_be([write], commit))[0] for write in writes]
