"""Whether Neo4j's memory can hold an import, which is one transaction.

Neo4j would find out by itself, but only minutes later, and two large imports would fail each other.
"""

from typing import NamedTuple

from pydantic import ByteSize, TypeAdapter

from provstore.errors import LimitExceeded
from provstore.server.graph.connection import Graph, Transaction

# What Neo4j counts by the end of a commit, for each thing written; on the low side.
_ENVELOPE_BYTES, _ACTIVITY_BYTES, _EDGE_BYTES = 13_000, 4_400, 1_100
# Imports smaller than this part of the room may run side by side.
_SHARING = 1 / 8
# No tenant has this name, so all tenants' large imports can queue on its lock.
_EVERYONE = ""
_SIZE = TypeAdapter(ByteSize)


class Room(NamedTuple):
    """`size` is 0 where Neo4j states no limit."""

    size: int

    @classmethod
    async def of(cls, graph: Graph) -> "Room":
        limits = [_SIZE.validate_python(row["value"]) for row in await graph.run("exchange/memory")]
        return cls(min(filter(None, limits), default=0))

    async def take(
        self, transaction: Transaction, envelopes: int, activities: int, edges: int
    ) -> None:
        """Refuse what cannot fit, and make a large import wait for the one before it."""
        needed = envelopes * _ENVELOPE_BYTES + activities * _ACTIVITY_BYTES + edges * _EDGE_BYTES
        if needed > self.size > 0:
            raise LimitExceeded(
                f"Importing {envelopes:,} envelopes, {activities:,} activities and {edges:,} edges "
                f"takes {needed // 2**20:,} MiB or more; Neo4j allows {self.size // 2**20:,} MiB.",
                remedy="Nothing was written; split the file, or raise PROVSTORE_NEO4J_HEAP.",
                reason="memory",
            )
        if needed > self.size * _SHARING > 0:
            await transaction.run("exchange/lock_tenant", tenant=_EVERYONE)
