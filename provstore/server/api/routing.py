"""What every module of routes uses."""

from typing import Annotated, Any
from urllib.parse import unquote

import orjson
from fastapi import APIRouter, Path, Request, Response
from pydantic import AfterValidator

from provstore.model.access import Caller
from provstore.server.api.problems import MEDIA_TYPE, Problem
from provstore.server.state import Store

PathId = Annotated[str, Path(description="Percent-encoded"), AfterValidator(unquote)]


def v1_router(tag: str) -> APIRouter:
    problem = {
        "description": "A problem document: the cause, and what to do next",
        "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}},
    }
    return APIRouter(
        prefix="/v1", tags=[tag], responses={422: problem, "4XX": problem, 503: problem}
    )


def asking(http: Request) -> tuple[Store, Caller]:
    """The first two arguments of every service. The gate has already checked the token."""
    return http.app.state.store, http.scope["caller"]


def as_json(value: Any) -> Response:
    """Statements return replies in their final shape, so they need no second validation."""
    return Response(orjson.dumps(value), media_type="application/json")
