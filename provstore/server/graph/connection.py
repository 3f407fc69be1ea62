"""Runs statements, retries what Neo4j asks to have retried, and names its failures.

Everything goes to the cluster's leader, so no decision reads a stale status, whichever API
process made the last write. Every statement is safe to repeat.
"""

import asyncio
import random
import re
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import Any, Protocol, TypeAlias, TypeVar

import neo4j
from neo4j import exceptions as failures

from provstore.errors import InvariantBreach, LimitExceeded, SetupError, Unavailable
from provstore.server.graph.statements import statement
from provstore.settings import Settings

Row: TypeAlias = dict[str, Any]
T = TypeVar("T")

_FAILURES = (failures.Neo4jError, failures.DriverError, OSError)
_CONTENTION_ATTEMPTS = 40
_OUTAGE_ATTEMPTS = 3
# About ten seconds of attempts, which outlasts the election of a new leader.
_CLUSTER_OUTAGE_ATTEMPTS = 80
_OUTAGES = (
    failures.ServiceUnavailable,
    failures.SessionExpired,
    failures.ConnectionPoolError,
    OSError,
)
_CONTENTION = ("DeadlockDetected", "ConstraintValidationFailed", "Outdated", "EntityNotFound")
_TRIGGER_MESSAGE = re.compile(r"provstore: ([^}\n]*)")


class Runner(Protocol):
    """The graph, where each statement commits by itself, or one transaction."""

    async def run(self, name: str, /, **parameters: Any) -> list[Row]: ...


class Transaction:
    def __init__(self, transaction: neo4j.AsyncTransaction) -> None:
        self._transaction = transaction

    async def run(self, name: str, /, **parameters: Any) -> list[Row]:
        result = await self._transaction.run(statement(name), parameters)
        return [dict(record) async for record in result]

    async def roll_back(self) -> None:
        """Undo everything, where the work still wants to return a result."""
        await self._transaction.rollback()


class Graph:
    def __init__(self, settings: Settings) -> None:
        password = settings.neo4j_password
        self.database = settings.neo4j_database
        try:
            self.driver = neo4j.AsyncGraphDatabase.driver(
                settings.neo4j_uri or "",
                auth=(settings.neo4j_user, password.get_secret_value()) if password else None,
                connection_timeout=5,
                # A load balancer may have dropped an idle connection without a word.
                liveness_check_timeout=60,
                notifications_min_severity=neo4j.NotificationMinimumSeverity.OFF,
                telemetry_disabled=True,
            )
        except (failures.ConfigurationError, ValueError) as error:
            raise SetupError(
                "PROVSTORE_NEO4J_URI is not a Neo4j address.",
                remedy="Write it as bolt://HOST:7687 or neo4j+s://HOST.",
            ) from error
        is_cluster = (settings.neo4j_uri or "").startswith("neo4j")
        # With bookmarks, a query that a follower answers still sees this process's writes.
        self.bookmarks = neo4j.AsyncGraphDatabase.bookmark_manager() if is_cluster else None
        self._outage_attempts = _CLUSTER_OUTAGE_ATTEMPTS if is_cluster else _OUTAGE_ATTEMPTS

    def _session(self, database: str | None = None, fetch_size: int = -1) -> neo4j.AsyncSession:
        return self.driver.session(
            database=database or self.database,
            fetch_size=fetch_size,
            bookmark_manager=self.bookmarks,
        )

    async def close(self) -> None:
        await self.driver.close()

    async def run(self, name: str, /, **parameters: Any) -> list[Row]:
        return await self.run_text(statement(name), parameters)

    async def run_text(
        self, text: str, parameters: Row | None = None, *, database: str | None = None
    ) -> list[Row]:
        async def attempt() -> list[Row]:
            async with self._session(database) as session:
                return [dict(record) async for record in await session.run(text, parameters)]

        return await _retrying(attempt, self._outage_attempts)

    async def transaction(self, work: Callable[[Transaction], Awaitable[T]]) -> T:
        """Commit what `work` did, unless it raises. It may be run more than once."""

        async def attempt() -> T:
            async with (
                self._session() as session,
                await session.begin_transaction() as transaction,
            ):
                return await work(Transaction(transaction))

        return await _retrying(attempt, self._outage_attempts)

    async def stream(self, name: str, /, **parameters: Any) -> AsyncGenerator[Row]:
        """Rows as they come, a few at a time; let each row carry a chunk of the answer."""
        try:
            async with self._session(fetch_size=4) as session:
                async for record in await session.run(statement(name), parameters):
                    yield dict(record)
        except _FAILURES as failure:
            raise named(failure) from failure


async def _retrying(attempt: Callable[[], Awaitable[T]], outage_attempts: int) -> T:
    tries = 0
    while True:
        try:
            return await attempt()
        except _FAILURES as failure:
            tries += 1
            if tries >= _attempts_for(failure, outage_attempts):
                raise named(failure) from failure
            # The driver's own retries wait a whole second, far longer than a lock is held.
            await asyncio.sleep(random.uniform(0, min(0.002 * 2**tries, 0.25)))


def _attempts_for(failure: Exception, outage_attempts: int) -> int:
    code = _code(failure)
    if code.endswith(_CONTENTION):
        return _CONTENTION_ATTEMPTS
    return outage_attempts if "Memory" not in code and _is_outage(failure) else 1


def _is_outage(failure: Exception) -> bool:
    if isinstance(failure, failures.Neo4jError):
        return failure.is_retryable() or _code(failure).endswith("Terminated")
    return isinstance(failure, _OUTAGES)


def _code(failure: Exception) -> str:
    return str(getattr(failure, "code", ""))


def named(failure: Exception) -> Exception:
    """Our own error for a failure, or the failure itself if it is a fault in provstore."""
    if breach := _TRIGGER_MESSAGE.search(getattr(failure, "message", None) or ""):
        return InvariantBreach(f"{breach[1][0].upper()}{breach[1][1:]}.")
    if isinstance(failure, failures.AuthError):
        return SetupError(
            "Neo4j refused the user or password.",
            remedy="Check PROVSTORE_NEO4J_USER and PROVSTORE_NEO4J_PASSWORD.",
        )
    if "Memory" in _code(failure):
        return LimitExceeded(
            "This needs more memory than Neo4j allows a transaction.",
            remedy="Nothing was written; send it in smaller parts, or raise PROVSTORE_NEO4J_HEAP.",
        )
    if _is_outage(failure) or _code(failure).endswith(_CONTENTION):
        return Unavailable(f"Neo4j did not complete the request ({type(failure).__name__}).")
    return failure
