"""Takes up a changed policy file while the server runs, and refuses a mistaken one.

A `Store` has one policy for life, and a change makes a new `Store`. So a request is decided and
answered under the policy that it began with.
"""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from provstore.errors import InvalidPolicy, SetupError, Unavailable
from provstore.model.policy import Policy
from provstore.server.service import policies
from provstore.server.service.sweeps import notifications
from provstore.server.state import Store

LOOK_SECONDS = 1.0
REFUSED = (
    "The policy file has changed and was refused, so the policy before it stays in force. "
    "The server's log says why."
)

log = logging.getLogger(__name__)


class Sight(NamedTuple):
    """With the time, so that saving the file again has it tried again."""

    content: bytes
    modified: int


class PolicyFile:
    def __init__(self, path: Path, vet: Callable[[Policy], None]) -> None:
        self._path, self._vet = path, vet
        self._accepted = b""
        self._judged: Sight | None = None

    async def next_store(self, store: Store) -> Store:
        """Wait for the file to hold another policy that is sound, and give the store under it."""
        while True:
            sight = await self._settled_change(min(LOOK_SECONDS, store.settings.upkeep_seconds))
            try:
                successor = await self._store_under(sight, store)
            except Unavailable:
                continue
            except Exception as error:
                # Only our own errors are known to quote none of a connector's passwords.
                is_ours = isinstance(error, InvalidPolicy | SetupError)
                cause = {"cause": str(error) if is_ours else "A connector could not be opened."}
                log.error("the changed policy was refused", extra=cause, exc_info=not is_ours)
                self._judged = sight
                store.warnings[:] = [*_without(store.warnings, REFUSED), REFUSED]
                continue
            self._judged, self._accepted = sight, sight.content
            store.warnings[:] = _without(store.warnings, REFUSED)
            if successor is not store:
                store.warnings[:] = _without(store.warnings, notifications.UNDELIVERED)
                log.info("a new policy is in force", extra={"version": successor.policy.version})
                return successor

    async def _settled_change(self, pause: float) -> Sight:
        """A file that differs between two looks is still being written."""
        before = None
        while (now := await asyncio.to_thread(self._look)) != before or now == self._judged:
            before = now
            await asyncio.sleep(pause)
        return now

    def _look(self) -> Sight:
        try:
            return Sight(self._path.read_bytes(), self._path.stat().st_mtime_ns)
        except OSError:
            return Sight(b"", 0)

    async def _store_under(self, sight: Sight, store: Store) -> Store:
        policy = await asyncio.to_thread(policies.load, store.settings)
        if await asyncio.to_thread(self._look) != sight:
            raise Unavailable("The policy file is being written again.")
        if _meaning(policy) == _meaning(store.policy):
            return store
        if self._accepted.startswith(sight.content) and not sight.content.endswith(b"\n"):
            raise InvalidPolicy(
                "The policy file looks cut short: it is empty, or stops within a line.",
                remedy="If it is whole, end it with a line break.",
            )
        self._vet(policy)
        successor = replace(store, policy=policy, connectors=store.connectors.without_sinks())
        await policies.open_connectors(successor)
        await policies.keep(successor)
        return successor


def _meaning(policy: Policy) -> object:
    return policy.version, policy.notifications


def _without(warnings: list[str], unwanted: str) -> list[str]:
    return [warning for warning in warnings if warning != unwanted]
