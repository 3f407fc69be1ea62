"""Saved queries, ad-hoc Cypher, pictures, and the way into the console."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic_core import to_jsonable_python

from provstore.client.flow import Flow, get, operation, post, route
from provstore.client.references import Ref, id_of, listed
from provstore.model.base import checked
from provstore.model.queries import (
    CypherRequest,
    Picture,
    QueryRequest,
    QueryResult,
    SavedQueries,
    SignInLink,
)


class Queries:
    url: str

    @operation
    def queries(self) -> Flow[SavedQueries]:
        """Every saved query, with its question and parameters."""
        return get("/v1/queries", SavedQueries)

    @operation
    def query(
        self, name: str, /, *, limit: int | None = None, reveal: bool = False, **parameters: Any
    ) -> Flow[QueryResult]:
        """Run a saved query in the caller's tenant. Subjects are given by their own ids.

        The answer shows pseudonyms, unless `reveal` asks for their own ids.
        """
        request = checked(
            QueryRequest, parameters=to_jsonable_python(parameters), limit=limit, reveal=reveal
        )
        return post(route("/v1/queries/{}", name), request, QueryResult)

    @operation
    def cypher(
        self,
        query: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        subject_parameters: str | Iterable[str] = (),
        limit: int | None = None,
    ) -> Flow[QueryResult]:
        """Run read-only Cypher. Needs the `analyst` role, and sees every tenant.

        The query gets pseudonyms in place of the ids in `subject_parameters`.
        """
        request = checked(
            CypherRequest,
            query=query,
            parameters=to_jsonable_python(parameters),
            subject_parameters=listed(subject_parameters),
            limit=limit,
        )
        return post("/v1/cypher", request, QueryResult)

    @operation
    def picture(self, ref: Ref) -> Flow[Picture]:
        """The console's picture of an object: ancestors, descendants, checks and copies."""
        return get(route("/v1/pictures/{}", id_of(ref)), Picture)

    @operation
    def sign_in_link(self) -> Flow[str]:
        """An address that opens the console as this caller. It works once, within ten minutes."""
        link = yield from post("/v1/sign-in-links", None, SignInLink)
        return self.url.rstrip("/") + link.path
