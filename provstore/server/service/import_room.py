"""Whether Neo4j's heap can hold an import.

Neo4j counts a transaction's own memory, but not the copy of its changes that the commit trigger is
given, which is larger. Unchecked, a big import would end the whole server instead of being refused.
"""

from typing import NamedTuple

from pydantic import ByteSize, TypeAdapter

from provstore.errors import LimitExceeded
from provstore.server.graph.connection import Graph, Transaction

# The heap's peak during a commit, for each thing written.
_ENVELOPE_BYTES, _ACTIVITY_BYTES, _EDGE_BYTES = 18_000, 4_000, 1_200
# Imports smaller than this part of the room may run side by side.
_SHARING = 1 / 10
# No tenant has this name, so all tenants' large imports can queue on its lock.
_EVERYONE = ""


class Room(NamedTuple):
    """`size` is 0 where Neo4j states no limit."""

    size: int

    @classmethod
    async def of(cls, graph: Graph) -> "Room":
        rows = await graph.run("exchange/memory")
        return cls(TypeAdapter(ByteSize).validate_python(rows[0]["value"]) if rows else 0)

    async def take(
        self, transaction: Transaction, envelopes: int, activities: int, edges: int
    ) -> None:
        """Refuse what cannot fit, and make a large import wait for the one before it."""
        needed = envelopes * _ENVELOPE_BYTES + activities * _ACTIVITY_BYTES + edges * _EDGE_BYTES
        if needed > self.size > 0:
            raise LimitExceeded(
                f"Importing {envelopes:,} envelopes, {activities:,} activities and {edges:,} edges "
                f"takes about {needed // 2**20:,} MiB, and Neo4j has {self.size // 2**20:,} MiB.",
                remedy="Nothing was written; split the file, or raise PROVSTORE_NEO4J_HEAP.",
                reason="memory",
            )
        if needed > self.size * _SHARING > 0:
            await transaction.run("exchange/lock_tenant", tenant=_EVERYONE)
