"""Installs the commit trigger, and proves that it refuses a breach before any write is taken."""

import asyncio

from neo4j.exceptions import Neo4jError

from provstore.errors import InvariantBreach, SetupError
from provstore.server.graph.connection import Graph
from provstore.server.graph.statements import statement

NO_TRIGGER = (
    "This Neo4j runs no commit trigger. Writes through the API are still enforced, but only "
    "`provstore audit` will notice a breach that is typed into the database directly."
)
LOST = (
    "A commit trigger has guarded this store, but its Neo4j now runs none. Give Neo4j APOC Core "
    "with `apoc.trigger.enabled=true`, or start provstore with PROVSTORE_WITHOUT_TRIGGER=true."
)
# APOC looks for new triggers once a minute unless `apoc.trigger.refresh` is lower.
_PATIENCE_SECONDS = 90


async def require_if_ever_had(graph: Graph) -> None:
    if await graph.run("admin/had_trigger") and await _installed(graph) is None:
        raise SetupError(LOST, remedy="")


async def install(graph: Graph) -> bool:
    """Whether the trigger guards this database; false where the server has no triggers."""
    wanted = statement("invariants/trigger")
    installed = await _installed(graph)
    if installed is None:
        return False
    if installed != [wanted]:
        await graph.run_text(
            statement("invariants/install_trigger"),
            {"database": graph.database, "statement": wanted},
            database="system",
        )
        await _await_listing(graph, wanted)
    await _prove(graph)
    await graph.run("admin/note_trigger")
    return True


async def is_active(graph: Graph) -> bool:
    return await _installed(graph) == [statement("invariants/trigger")]


def is_unsupported(error: Neo4jError) -> bool:
    """No APOC, or APOC with triggers switched off."""
    return str(error.code).endswith(("ProcedureNotFound", "ProcedureCallFailed", "Forbidden"))


async def _installed(graph: Graph) -> list[str] | None:
    try:
        return [row["query"] for row in await graph.run("invariants/installed_trigger")]
    except Neo4jError as error:
        if is_unsupported(error):
            return None
        raise


async def _await_listing(graph: Graph, wanted: str) -> None:
    for _ in range(_PATIENCE_SECONDS * 10):
        if await _installed(graph) == [wanted]:
            return
        await asyncio.sleep(0.1)
    raise SetupError(
        "Neo4j accepted the commit trigger but did not start it.",
        remedy="Set `apoc.trigger.refresh=1000` in apoc.conf, and see Neo4j's debug.log.",
    )


async def _prove(graph: Graph) -> None:
    try:
        await graph.run("invariants/probe")
    except InvariantBreach:
        return
    except Neo4jError as error:
        raise SetupError(
            f"The commit trigger cannot run: {error.message}",
            remedy="Allow the procedures apoc.trigger.* and apoc.util.validate.",
        ) from error
    await graph.run("invariants/remove_probe")
    raise SetupError(
        "The commit trigger is installed but let an unlabelled envelope through.",
        remedy="Check that APOC's version matches Neo4j's, and see Neo4j's debug.log.",
    )
