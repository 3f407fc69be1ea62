"""Asks Neo4j every second whether it is there and sound, so that no statement needs a time limit.

Only this tells a frozen or broken Neo4j from a statement that is long, or waits for a lock.
"""

import asyncio
import errno
import logging
import os
from collections.abc import Callable
from contextlib import suppress

from neo4j import exceptions as failures

from provstore.server.graph import trigger
from provstore.server.graph.connection import Graph, Row, is_breakdown
from provstore.server.graph.statements import statement

TICK_SECONDS = 0.25
PAUSE_TICKS = 4
# After these a pulse starts again, in case only its own connection was lost.
PULSE_TICKS = 12

log = logging.getLogger(__name__)


class Watch:
    def __init__(self, graph: Graph, needs_trigger: bool, on_breakdown: Callable[[], None]) -> None:
        self._graph, self._turns = graph, graph.turns
        self._needs_trigger, self._on_breakdown = needs_trigger, on_breakdown
        self._logged: str | None = None

    async def keep(self) -> None:
        while True:
            pulse = asyncio.create_task(self._pulse())
            try:
                for tick in range(1, PULSE_TICKS + 1):
                    await self._tick()
                    if pulse.done() and tick >= PAUSE_TICKS:
                        break
            finally:
                pulse.cancel()

    async def _tick(self) -> None:
        """Silence is counted in ticks: a pause of this process itself must not count as one."""
        await asyncio.sleep(TICK_SECONDS)
        self._turns.note_silence(TICK_SECONDS)
        if (fault := self._turns.fault) != self._logged:
            if fault:
                log.error("requests are refused", extra={"cause": fault})
            else:
                log.warning("requests are taken again", extra={"former_cause": self._logged})
            self._logged = fault

    async def _pulse(self) -> None:
        with suppress(failures.DriverError, OSError):
            # This needs no Cypher, which a busy Neo4j may be slow to plan.
            with suppress(failures.Neo4jError):
                await self._graph.driver.verify_connectivity()
            self._turns.silent_seconds = 0
            self._turns.trouble = await self._trouble()

    async def _trouble(self) -> str | None:
        try:
            await self._ask("invariants/count_triggers" if self._needs_trigger else "admin/pulse")
        except failures.AuthError:
            return "Neo4j refuses the server's user or password."
        except failures.Neo4jError as failure:
            if self._needs_trigger and trigger.is_unsupported(failure):
                return trigger.LOST
            if (report := await self._report()) or is_breakdown(failure):
                self._on_breakdown()
                return f"Neo4j's database has stopped, and needs a restart: {_cause(report)}."
            if str(failure.code).endswith("DatabaseNotFound"):
                return "Neo4j no longer has the store's database."
        return None

    async def _report(self) -> str:
        """What Neo4j gives as the reason why the database has failed; nothing if it has not."""
        with suppress(failures.Neo4jError):
            rows = await self._ask("admin/failure", "system")
            return " ".join(row["message"] for row in rows)
        return ""

    async def _ask(self, name: str, database: str | None = None) -> list[Row]:
        """Takes no turn, since turns are refused while there is a fault."""
        ours = self._graph.database
        async with self._graph.driver.session(database=database or ours) as session:
            return await (await session.run(statement(name), {"database": ours})).data()


def _cause(report: str) -> str:
    """The report may quote stored data, so only the system's own words are taken from it."""
    if "transaction log" in report:
        return "its transaction log is damaged (see docs/operation.md)"
    causes = [words for number in errno.errorcode if (words := os.strerror(number)) in report]
    return max(causes, key=len, default="its debug.log says why")
