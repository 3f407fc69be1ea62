"""Runs Cypher that someone else wrote, so that it can do nothing but read this database.

A READ transaction is not enough: it still allows LOAD CSV, SHOW, TERMINATE and many procedures.
So Neo4j plans the query first, and it runs only if every step of that plan is a known way to read.
"""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from functools import cache
from typing import Literal, NamedTuple

import neo4j
from neo4j import exceptions as failures

from provstore.errors import QueryRefused
from provstore.model.queries import QueryResult
from provstore.server.graph import cypher_text
from provstore.server.graph.connection import Graph, Row, named
from provstore.server.graph.meter import Meter, metered
from provstore.server.graph.values import plain

# Neo4j's parser takes no notice of the time limit, and deep nesting keeps it busy for long.
MOST_NESTING = 40
MOST_BYTES = 64 * 2**20

_READING = re.compile(
    r"""(Partitioned)?(
      AllNodesScan | (Union|Intersection|Subtraction)?NodeByLabels?Scan
    | (Asserting)?(Multi)?(Node|(Directed|Undirected)?Relationship)
      (Unique)?Index(Seek|SeekByRange|Scan|ContainsScan|EndsWithScan)
    | (Node|(Directed|Undirected)Relationship)By(Element)?IdSeek
    | (Directed|Undirected)(AllRelationships|(Union)?RelationshipTypes?)Scan
    | (Node|Relationship)CountFromCountStore | AssertSame(Node|Relationship) | Argument
    | (Optional|VarLength)?Expand | (Stateful)?ShortestPath | (Bidirectional)?Repeat | Trail
    | ProjectEndpoints | PathPropagatingBFS | NullifyMetadata | Triadic(Selection|Build|Filter)
    | (Let)?(SelectOr)?(Anti)?SemiApply | (RollUp|Conditional|AntiConditional)?Apply | Anti
    | Node(LeftOuter|RightOuter)?HashJoin | ValueHashJoin | CartesianProduct | (Ordered)?Union
    | Filter | Optional | Projection | CacheProperties | Unwind | (Ordered)?Distinct
    | (Eager|Ordered)Aggregation | Eager | (Partial)?(Sort|Top) | Top1WithTies | PreserveOrder
    | (Exhaustive)?Limit | Skip | ArgumentTracker | Empty(Row|Result) | ProduceResults
    | NonFuseable | NonPipelined | RemoteBatchProperties
    )(\(.*\))?""",
    re.VERBOSE,
)
# A plan shows a subquery inside an expression, and any function, only as text.
_UNPLANNED = {
    "LOAD CSV": re.compile(r"\bload csv\b"),
    "a procedure": re.compile(r"\bcall \w+ \."),
    "a plug-in's function": re.compile(
        r"(?<!\. )\b(?!(?:(?:local)?(?:date)?time|date|duration|point|vector \. similarity)"
        r" \. \w+ \()\w++(?: \. \w++)++ \("
    ),
}
# Neo4j looks for overdue transactions only every two seconds.
_GRACE_SECONDS = 3
_UNKNOWN_NAMES = {"01N50": "label", "01N51": "relationship type", "01N52": "property"}

# The driver would log each warning with the text of its query.
logging.getLogger("neo4j.notifications").disabled = True


class Notice(NamedTuple):
    """A warning of Neo4j's. If it is about an `unknown` label or the like, `text` is that name."""

    text: str
    unknown: str | None


async def run(
    graph: Graph, text: str, parameters: Row, *, limit: int, seconds: float
) -> tuple[QueryResult, list[Notice]]:
    """Up to `limit` rows, and what Neo4j warns of."""
    text = cypher_text.unescaped(text)
    async with _reading(graph, seconds, "WARNING") as (session, transaction):
        summary = await _checked(transaction, text, parameters, graph.database)
        with metered(session) as meter:
            answer = await _read(await transaction.run(text, parameters), limit, meter)
        if answer.truncated:
            # A roll-back would first have Neo4j work through all the rows that are left.
            session.cancel()
        return answer, list(_notices(summary))


async def run_own(
    graph: Graph, text: str, parameters: Row, *, limit: int, seconds: float
) -> QueryResult:
    """Up to `limit` rows of one of provstore's own saved queries, which needs no check."""
    columns, rows = cypher_text.columns(text), []
    async with _reading(graph, seconds, "OFF") as (_, transaction):
        chunks = await transaction.run(_in_chunks(text), parameters | {"limit": limit + 1})
        async for (chunk,) in chunks:
            rows += chunk
    answer = QueryResult(columns=columns, rows=[], truncated=len(rows) > limit)
    answer.rows = rows[:limit]
    return answer


@cache
def _in_chunks(text: str) -> str:
    """The driver reads lists of rows, and times as text, many times faster than single rows."""
    values = ", ".join(
        f"CASE WHEN {name} IS :: ZONED DATETIME | DATE THEN toStringOrNull({name}) ELSE {name} END"
        for name in (f"`{column}`" for column in cypher_text.columns(text))
    )
    return f"""CYPHER 5
        CALL () {{\n{text}\n}}
        WITH [{values}] AS row LIMIT $limit
        WITH collect(row) AS rows
        UNWIND range(0, size(rows), 1000) AS start
        RETURN rows[start..start + 1000]"""


@asynccontextmanager
async def _reading(
    graph: Graph, seconds: float, notices: Literal["WARNING", "OFF"]
) -> AsyncIterator[tuple[neo4j.AsyncSession, neo4j.AsyncTransaction]]:
    try:
        async with (
            asyncio.timeout(seconds + _GRACE_SECONDS),
            graph.turn(),
            graph.driver.session(
                database=graph.database,
                default_access_mode=neo4j.READ_ACCESS,
                bookmark_manager=graph.bookmarks,
                notifications_min_severity=notices,
            ) as session,
        ):
            # Never committed: closing the session rolls it back.
            yield session, await session.begin_transaction(timeout=seconds)
    except TimeoutError:
        raise _too_slow(seconds) from None
    except (failures.Neo4jError, failures.DriverError, OSError, OverflowError) as failure:
        raise _explained(failure, seconds) from None


def steps(plan: Row) -> Iterator[str]:
    """The operators of a plan, such as `Filter` or `Expand(All)`."""
    pending = [plan]
    while pending:
        step = pending.pop()
        yield step["operatorType"].partition("@")[0]
        pending.extend(step.get("children", ()))


async def _checked(
    transaction: neo4j.AsyncTransaction, text: str, parameters: Row, database: str
) -> neo4j.ResultSummary:
    words = cypher_text.words(text)
    if cypher_text.nesting(words) > MOST_NESTING:
        raise QueryRefused(f"The query nests more than {MOST_NESTING} deep.", remedy="Use WITH.")
    for what, spelling in _UNPLANNED.items():
        if spelling.search(words):
            raise QueryRefused(f"The query uses {what}.")
    summary = await (await transaction.run(f"EXPLAIN\n{text}", parameters)).consume()
    if (summary.database or "").lower() != database.lower():
        raise QueryRefused("The query is for another database.")
    if summary.query_type != "r" or summary.plan is None:
        raise QueryRefused("The query would change the database.")
    for step in steps(summary.plan):
        if not _READING.fullmatch(step):
            raise QueryRefused(f"The query does more than read the graph: it needs {step}.")
    return summary


def _notices(summary: neo4j.ResultSummary) -> Iterator[Notice]:
    for status in summary.gql_status_objects:
        if status.is_notification:
            said = status.status_description.removeprefix("warn: ")
            unknown, name = _UNKNOWN_NAMES.get(status.gql_status), re.search("`(.+?)`", said)
            yield Notice(name[1], unknown) if unknown and name else Notice(said, None)


async def _read(result: neo4j.AsyncResult, limit: int, meter: Meter) -> QueryResult:
    answer = QueryResult(columns=list(result.keys()), rows=[], truncated=False)
    async for record in result:
        if len(answer.rows) == limit or meter.total > MOST_BYTES:
            answer.truncated = True
            break
        answer.rows.append([plain(value) for value in record])
        meter.start_row()
    return answer


def _too_slow(seconds: float) -> QueryRefused:
    return QueryRefused(
        f"The query was stopped at the time limit of {seconds:g} s.",
        remedy="Narrow it, or raise PROVSTORE_QUERY_SECONDS.",
        reason="time-limit",
    )


def _explained(failure: Exception, seconds: float) -> Exception:
    code = str(getattr(failure, "code", ""))
    if "TimedOut" in code:
        return _too_slow(seconds)
    if "Memory" in code or "StackOverFlow" in code:
        cause = "The query needs more memory than Neo4j allows it."
        return QueryRefused(cause, remedy="Narrow it.", reason="memory-limit")
    if "AccessMode" in code:
        return QueryRefused("The query would change the database.")
    if isinstance(failure, OverflowError | failures.BrokenRecordError):
        return QueryRefused("A number or a time is out of range.", remedy="Use it as text.")
    if isinstance(failure, failures.ClientError | failures.DatabaseError) and not isinstance(
        failure, failures.AuthError
    ):
        # The lines after the first quote the query, which may hold a person's id.
        cause = (failure.message or code).partition('\n"')[0]
        return QueryRefused(f"Neo4j says: {_as_typed(cause)}", remedy="", reason="invalid")
    return named(failure)


def _as_typed(cause: str) -> str:
    """Neo4j counts lines from the prefix that was put on a line above the query."""
    place = re.compile(r"\(line (\d+), column (\d+) \(offset: \d+\)\)")
    return place.sub(lambda at: f"(line {int(at[1]) - 1}, column {at[2]})", cause)
