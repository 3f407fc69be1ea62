"""Lets writes that arrive while a commit is under way share the next one.

Nothing waits for company: a write that finds its lane idle goes at once.
"""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import Generic, TypeAlias, TypeVar

from provstore.errors import Unavailable

W = TypeVar("W")
R = TypeVar("R")
# Commits several writes, and gives for each its result or its own failure.
Commit: TypeAlias = Callable[[list[W]], Awaitable[Sequence[R | Exception]]]


class SharedCommits(Generic[W, R]):
    def __init__(self) -> None:
        self._waiting: dict[Hashable, list[tuple[W, asyncio.Future[R]]]] = {}
        self._drains: set[asyncio.Task[None]] = set()

    async def submit(self, lane: Hashable, write: W, commit: Commit[W, R]) -> R:
        """All writes of one `lane` must be ones that the same `commit` can take."""
        if lane not in self._waiting:
            self._waiting[lane] = []
            drain = asyncio.create_task(self._drain(lane, commit))
            self._drains.add(drain)
            drain.add_done_callback(self._drains.discard)
        outcome = asyncio.get_running_loop().create_future()
        self._waiting[lane].append((write, outcome))
        return await outcome  # type: ignore[no-any-return]

    async def _drain(self, lane: Hashable, commit: Commit[W, R]) -> None:
        while group := self._waiting[lane]:
            self._waiting[lane] = []
            results = await _separately_if_need_be([write for write, _ in group], commit)
            for (_, outcome), result in zip(group, results, strict=True):
                if outcome.cancelled():
                    continue
                if isinstance(result, Exception):
                    outcome.set_exception(result)
                else:
                    outcome.set_result(result)
        del self._waiting[lane]


async def _separately_if_need_be(writes: list[W], commit: Commit[W, R]) -> Sequence[R | Exception]:
    try:
        return await commit(writes)
    except Exception as error:
        if len(writes) == 1 or isinstance(error, Unavailable):
            return [error] * len(writes)
    return [(await _separately_if_need_be([write], commit))[0] for write in writes]
