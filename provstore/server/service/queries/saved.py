"""Saved queries, within the caller's tenant."""

from typing import Any

from provstore.errors import InvalidDocument, NotFound
from provstore.model.access import Caller, Role
from provstore.model.queries import QueryRequest, QueryResult, SavedQueries, SavedQuery
from provstore.server.graph import read_only
from provstore.server.graph.connection import Row
from provstore.server.service.queries import (
    names,
    proofreading,
    query_arguments,
    query_library,
    query_log,
)
from provstore.server.state import Store


def list_all(store: Store, caller: Caller) -> SavedQueries:
    caller.require(Role.PRIVACY)
    return query_library.read(store.settings.queries_dir)


def find(store: Store, caller: Caller, name: str) -> SavedQuery:
    caller.require(Role.PRIVACY)
    if query := query_library.built_in().get(name):
        return query
    library = list_all(store, caller)
    for query in library.queries:
        if query.name == name:
            return query
    if problem := library.problems.get(name):
        raise InvalidDocument(f"{name}.cypher: {problem}", remedy="Correct it on the server.")
    raise NotFound("There is no saved query of that name.", remedy="`provstore query` lists them.")


async def run(store: Store, caller: Caller, name: str, request: QueryRequest) -> QueryResult:
    query = find(store, caller, name)
    arguments, named = await query_arguments.bind(
        store, caller, query, request.parameters, exact=request.exact
    )
    asked = {"name": name, "subject_ids": named.ids, "revealed": request.reveal}
    result = await query_log.recorded(
        store, caller, asked, lambda: _answer(store, query, arguments, request.limit)
    )
    if request.reveal:
        result.rows = await names.revealed(store, caller, result.rows)
    return result.model_copy(update=named.findings)


async def consult(
    store: Store, caller: Caller, name: str, /, *, limit: int, **parameters: Any
) -> QueryResult:
    """Run a query for a page's own use, which leaves no record."""
    query = find(store, caller, name)
    arguments, _ = await query_arguments.bind(store, caller, query, parameters, exact=True)
    return await _answer(store, query, arguments, limit)


async def _answer(store: Store, query: SavedQuery, arguments: Row, limit: int) -> QueryResult:
    if not query.built_in:
        return await proofreading.run(store, query.text, arguments, limit)
    seconds = store.settings.query_seconds
    return await read_only.run_own(store.graph, query.text, arguments, limit=limit, seconds=seconds)
