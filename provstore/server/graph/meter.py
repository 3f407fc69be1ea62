"""Counts the bytes of an answer as they arrive.

Neo4j streams a row of any size, such as `collect()` of every envelope, and the driver would hold
and decode all of it while every other request waited. The driver has no setting for this, so the
meter stands in for its private socket; a test fails if a new driver moves that.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import neo4j

from provstore.errors import QueryRefused

ROW_BYTES = 4 * 2**20


class Meter:
    def __init__(self, socket: Any) -> None:
        self._socket = socket
        self.total = self._before_row = 0

    def start_row(self) -> None:
        self._before_row = self.total

    async def recv_into(self, buffer: memoryview, size: int) -> int:
        if self.total - self._before_row > ROW_BYTES:
            raise QueryRefused(
                f"A row of the answer is larger than {ROW_BYTES // 2**20} MiB.",
                remedy="Return many rows in place of one long list.",
                reason="row-size",
            )
        received: int = await self._socket.recv_into(buffer, size)
        self.total += received
        return received


@contextmanager
def metered(session: neo4j.AsyncSession) -> Iterator[Meter]:
    """For a session with an open transaction. A refusal leaves a row half read, so it hangs up."""
    inbox = session._connection.inbox  # type: ignore[union-attr]
    socket = inbox._socket
    inbox._socket = meter = Meter(socket)
    try:
        yield meter
    except QueryRefused:
        session.cancel()
        raise
    finally:
        inbox._socket = socket
