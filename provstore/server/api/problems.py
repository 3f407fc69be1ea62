"""Every failure as an RFC 9457 problem document."""

from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from orjson import dumps
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from provstore.errors import InvalidRequest, MethodNotAllowed, NotFound, ProvstoreError
from provstore.model.base import first_mistake

MEDIA_TYPE = "application/problem+json"
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "1"},
}


class Problem(BaseModel):
    type: str
    title: str
    status: int
    detail: str
    remedy: str
    row: int | None = None
    field: str | None = None
    reason: str | None = None


def respond(error: ProvstoreError) -> Response:
    return Response(dumps(error.to_problem()), error.status, _HEADERS.get(error.status), MEDIA_TYPE)


async def _own(_: Request, error: ProvstoreError) -> Response:
    return respond(error)


async def _invalid(_: Request, error: RequestValidationError) -> Response:
    mistakes = error.errors()
    if mistakes[0]["type"] == "json_invalid":
        return respond(InvalidRequest(f"The body is not JSON, from byte {mistakes[0]['loc'][1]}."))
    if mistakes[0]["loc"] == ("body",) and mistakes[0]["type"] != "value_error":
        cause = "The body must be a JSON object, sent as `Content-Type: application/json`."
        return respond(InvalidRequest(cause))
    first = mistakes[0] | {"loc": mistakes[0]["loc"][1:]}
    return respond(first_mistake([first, *mistakes[1:]]))


async def _from_framework(_: Request, error: HTTPException) -> Response:
    if isinstance(error.__cause__, ProvstoreError):
        return respond(error.__cause__)
    if error.status_code == 404:
        remedy = "/openapi.json lists them; an id in a path must be percent-encoded."
        return respond(NotFound("There is no such route.", remedy=remedy))
    if error.status_code == 405:
        response = respond(MethodNotAllowed("The route does not take this method."))
        response.headers.update(error.headers or {})
        return response
    return respond(InvalidRequest("The body cannot be read: it is not UTF-8, or nests too deep."))


HANDLERS: dict[Any, Any] = {
    ProvstoreError: _own,
    RequestValidationError: _invalid,
    HTTPException: _from_framework,
}
