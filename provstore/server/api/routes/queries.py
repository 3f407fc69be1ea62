"""Saved queries, ad-hoc Cypher, pictures, and links into the console."""

from fastapi import Request

from provstore.model.queries import (
    CypherRequest,
    Picture,
    QueryRequest,
    QueryResult,
    SavedQueries,
    SignInLink,
)
from provstore.server.api.routing import PathId, asking, v1_router
from provstore.server.service import adhoc, pictures, queries, sessions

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


@router.get("/pictures/{object_id}")
async def draw_lineage(http: Request, object_id: PathId) -> Picture:
    _, svg = await pictures.draw(*asking(http), object_id)
    return Picture(svg=svg)


@router.post("/sign-in-links")
async def make_sign_in_link(http: Request) -> SignInLink:
    """A link that opens the console as the caller."""
    return await sessions.make_link(*asking(http))
