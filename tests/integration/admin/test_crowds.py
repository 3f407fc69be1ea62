"""Statements that wait on a lock: however many and however long, they are in nobody's way."""

import asyncio
from contextlib import asynccontextmanager
from contextvars import copy_context

import pytest

from provstore.server.graph import turns
from provstore.server.graph.connection import Graph
from provstore.server.graph.shares import Owner, working_for
from provstore.server.graph.watch import Watch
from provstore.settings import Settings

LOCK = "MATCH (n) WHERE elementId(n) = $id SET n.count = n.count + 1 RETURN n.count AS count"
CROWD = turns.CONNECTIONS + 20


def working_as(tenant, caller, work):
    context = copy_context()
    context.run(working_for.set, Owner(tenant, caller))
    return asyncio.create_task(work, context=context)


@asynccontextmanager
async def locked_node(graph):
    """Gives a statement that waits until the end of the block."""
    (node,) = await graph.run_text("CREATE (n:Scratch {count: 0}) RETURN elementId(n) AS id")
    async with graph.driver.session() as session, await session.begin_transaction() as holder:
        await (await holder.run(LOCK, node)).consume()
        yield lambda: graph.run_text(LOCK, node)


@pytest.fixture
def run_watched(neo4j_server, cypher):
    async def watched(story):
        graph = Graph(Settings(**neo4j_server.settings))
        watch = asyncio.create_task(Watch(graph, False, lambda: None).keep())
        try:
            await story(graph)
        finally:
            watch.cancel()
            await graph.close()

    yield lambda story: asyncio.run(watched(story))
    cypher("MATCH (n:Scratch) DELETE n")


def test_others_are_served_while_a_crowd_waits_and_the_crowd_is_served_after(run_watched, long_run):
    async def story(graph):
        async with locked_node(graph) as blocked:
            crowd = [working_as("shop", "app", blocked()) for _ in range(CROWD)]
            assert await working_as("shop", "clerk", graph.run("admin/pulse"))
            crowd += [working_as("shop", f"app-{n}", blocked()) for n in range(CROWD)]
            assert await working_as("bank", "app", graph.run("admin/pulse"))
            assert await graph.run("admin/pulse")
            await asyncio.sleep(3 * turns.SILENCE_SECONDS if long_run else 0)
            assert not any(each.done() for each in crowd)
        counts = [row["count"] for (row,) in await asyncio.gather(*crowd)]
        assert sorted(counts) == [*range(2, 2 * CROWD + 2)]

    run_watched(story)


def test_a_transaction_can_run_a_statement_though_its_caller_has_no_connection_left(
    run_watched, monkeypatch
):
    monkeypatch.setattr(turns, "CONNECTIONS", 1)

    async def story(graph):
        assert await graph.transaction(lambda _: graph.run("admin/pulse")) == [{"pulse": 1}]

    run_watched(story)
