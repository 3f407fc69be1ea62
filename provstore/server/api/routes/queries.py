"""Saved queries, ad-hoc Cypher and access reports."""

from fastapi import Request, Response
from fastapi.responses import HTMLResponse

from provstore.model.queries import CypherRequest, QueryRequest, QueryResult, SavedQueries
from provstore.model.subjects import AccessAnswer, AccessReport, AccessRequest, AnswerRequest
from provstore.server.api.routing import PathId, as_json, asking, v1_router
from provstore.server.service.queries import access_reports, adhoc, answer, saved

router = v1_router("queries")


@router.get("/queries")
async def list_queries(http: Request) -> SavedQueries:
    return saved.list_all(*asking(http))


@router.post("/queries/{name}")
async def run_query(http: Request, name: PathId, body: QueryRequest) -> QueryResult:
    """Run a saved query in the caller's tenant."""
    return await saved.run(*asking(http), name, body)


@router.post("/cypher")
async def run_cypher(http: Request, body: CypherRequest) -> QueryResult:
    """Run read-only Cypher, which sees every tenant."""
    return await adhoc.run(*asking(http), body)


@router.post("/access-reports", response_model=AccessReport)
async def make_access_report(http: Request, body: AccessRequest) -> Response:
    """Everything held on one person, for the privacy team. The request is recorded."""
    return as_json(await access_reports.gather(*asking(http), body))


@router.post(
    "/access-answers",
    response_model=AccessAnswer,
    responses={200: {"content": {"text/html": {"schema": {"type": "string"}}}}},
)
async def make_access_answer(http: Request, body: AnswerRequest) -> AccessAnswer | HTMLResponse:
    """The document to send to the person; alone with `Accept: text/html`. It is recorded."""
    made = await answer.make(*asking(http), body)
    return HTMLResponse(made.html) if "text/html" in http.headers.get("accept", "") else made
