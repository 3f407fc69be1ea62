"""Saved queries and ad-hoc Cypher."""

from fastapi import Request

from provstore.model.queries import CypherRequest, QueryRequest, QueryResult, SavedQueries
from provstore.server.api.routing import PathId, asking, v1_router
from provstore.server.service import adhoc, queries

router = v1_router("queries")


@router.get("/queries")
async def list_queries(http: Request) -> SavedQueries:
    return queries.list_all(*asking(http))


@router.post("/queries/{name}")
async def run_query(http: Request, name: PathId, body: QueryRequest) -> QueryResult:
    """Run a saved query in the caller's tenant."""
    return await queries.run(*asking(http), name, body)


@router.post("/cypher")
async def run_cypher(http: Request, body: CypherRequest) -> QueryResult:
    """Run read-only Cypher, which sees every tenant."""
    return await adhoc.run(*asking(http), body)
