"""Divides a number of places among tenants and their callers, so that none can take them all.

A tenant may hold a fixed part of what the other tenants leave, and a caller the same part of what
its tenant's other callers leave. So one who is alone gets most, and a newcomer still finds room.
"""

import asyncio
from collections import Counter, deque
from contextvars import ContextVar
from typing import NamedTuple


class Owner(NamedTuple):
    tenant: str
    caller: str


# No tenant's name is empty.
SERVER = Owner("", "server")
# For whom this task works. Tasks that it starts inherit that.
working_for: ContextVar[Owner] = ContextVar("working_for", default=SERVER)


class Shares:
    def __init__(self, places: int, part: float) -> None:
        self._places, self._part = places, part
        self._taken = 0
        self._by_tenant: Counter[str] = Counter()
        self._by_owner: Counter[Owner] = Counter()
        self._waiting: dict[Owner, deque[asyncio.Future[None]]] = {}

    def take(self, owner: Owner) -> bool:
        """Take a place, unless the owner has its share."""
        ours, mine = self._by_tenant[owner.tenant], self._by_owner[owner]
        for_tenant = self._part * (self._places - self._taken + ours)
        if ours and mine >= self._part * (for_tenant - ours + mine):
            return False
        self.take_anyway(owner)
        return True

    def take_anyway(self, owner: Owner) -> None:
        self._count(owner, 1)

    async def wait_and_take(self, owner: Owner) -> None:
        granted = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(owner, deque()).append(granted)
        try:
            await granted
        except asyncio.CancelledError:
            if not granted.cancelled():
                self.give_back(owner)
            raise

    def give_back(self, owner: Owner) -> None:
        self._count(owner, -1)
        if self._waiting:
            self._serve_the_waiting()

    def _serve_the_waiting(self) -> None:
        for owner in sorted(self._waiting, key=self._by_owner.__getitem__):
            queue = self._waiting[owner]
            while queue and (queue[0].cancelled() or self.take(owner)):
                if not (granted := queue.popleft()).cancelled():
                    granted.set_result(None)
            if not queue:
                del self._waiting[owner]

    def _count(self, owner: Owner, change: int) -> None:
        self._taken += change
        self._by_tenant[owner.tenant] += change
        self._by_owner[owner] += change
