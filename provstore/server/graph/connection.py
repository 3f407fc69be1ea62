"""Runs statements, retries what Neo4j asks to have retried, and names its failures.

Everything goes to the cluster's leader, so no decision reads a stale status, whichever API
process made the last write. Every statement is safe to repeat.
"""

import asyncio
import random
import re
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, Protocol, TypeAlias, TypeVar

import neo4j
from neo4j import exceptions as failures

from provstore.errors import InvariantBreach, LimitExceeded, SetupError, Unavailable
from provstore.server.graph.statements import statement
from provstore.server.graph.turns import Turn, Turns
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
_BREAKDOWNS = ("TransactionLogError", "TransactionStartFailed", "TransactionCommitFailed")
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


def _driver(settings: Settings) -> neo4j.AsyncDriver:
    password = settings.neo4j_password
    try:
        return neo4j.AsyncGraphDatabase.driver(
            settings.neo4j_uri or "",
            auth=(settings.neo4j_user, password.get_secret_value()) if password else None,
            connection_timeout=5,
            connection_acquisition_timeout=20,
            max_connection_pool_size=-1,  # turns set the limit, and keep the queue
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


class Graph:
    def __init__(self, settings: Settings) -> None:
        self.database = settings.neo4j_database
        self.driver = _driver(settings)
        self.turns = Turns()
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

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """To be held around any use of `driver`."""
        async with Turn(self.turns) as turn, turn.waiting():
            yield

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

        return await self._retrying(attempt)

    async def transaction(self, work: Callable[[Transaction], Awaitable[T]]) -> T:
        """Commit what `work` did, unless it raises. It may be run more than once."""

        async def attempt() -> T:
            async with (
                self._session() as session,
                await session.begin_transaction() as transaction,
            ):
                return await work(Transaction(transaction))

        return await self._retrying(attempt)

    async def stream(self, name: str, /, **parameters: Any) -> AsyncGenerator[Row]:
        """Rows as they come, a few at a time; let each row carry a chunk of the answer."""
        try:
            async with Turn(self.turns) as turn, self._session(fetch_size=4) as session:
                async with turn.waiting():
                    records = aiter(await session.run(statement(name), parameters))
                while True:
                    # Only the wait for Neo4j can be cut off, not the reader between two rows.
                    async with turn.waiting():
                        if (record := await anext(records, None)) is None:
                            return
                    try:
                        yield dict(record)
                    except GeneratorExit:
                        session.cancel()  # closing it would wait for Neo4j, unwatched
                        raise
        except _FAILURES as failure:
            raise named(failure) from failure

    async def _retrying(self, attempt: Callable[[], Awaitable[T]]) -> T:
        tries = 0
        while True:
            try:
                async with Turn(self.turns) as turn, turn.waiting():
                    return await attempt()
            except _FAILURES as failure:
                tries += 1
                if tries >= _attempts_for(failure, self._outage_attempts):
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


def is_breakdown(failure: Exception) -> bool:
    """A failure of the database itself, whatever the statement. A full disk causes it."""
    return _code(failure).endswith(_BREAKDOWNS)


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
    if is_breakdown(failure):
        return Unavailable("Neo4j's database has failed; /healthz and the server's log say why.")
    if _is_outage(failure) or _code(failure).endswith(_CONTENTION):
        return Unavailable(f"Neo4j did not complete the request ({type(failure).__name__}).")
    return failure
