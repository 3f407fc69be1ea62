"""How much memory Neo4j allows one transaction."""

from neo4j.exceptions import ClientError
from pydantic import ByteSize, TypeAdapter

from provstore.server.graph.connection import Graph


async def transaction_limit(graph: Graph) -> int | None:
    """In bytes; None if there is no limit, or if the server does not show its settings."""
    try:
        rows = await graph.run("exchange/memory")
    except ClientError:
        return None
    limits = TypeAdapter(list[ByteSize]).validate_python([row["value"] for row in rows])
    return min(filter(None, limits), default=None)
