"""Saved queries, ad-hoc Cypher and access reports."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic_core import to_jsonable_python

from provstore.client.flow import Flow, get, operation, post, route
from provstore.client.references import listed
from provstore.model.base import checked
from provstore.model.queries import CypherRequest, QueryRequest, QueryResult, SavedQueries
from provstore.model.subjects import AccessAnswer, AccessReport, AccessRequest, AnswerRequest


class QueryCalls:
    @operation
    def queries(self) -> Flow[SavedQueries]:
        """Every saved query, with its question and parameters."""
        return get("/v1/queries", SavedQueries)

    @operation
    def query(
        self,
        name: str,
        /,
        *,
        limit: int | None = None,
        reveal: bool = False,
        exact: bool = False,
        **parameters: Any,
    ) -> Flow[QueryResult]:
        """Run a saved query in the caller's tenant. Subjects are given by their own ids.

        The answer shows pseudonyms, unless `reveal` asks for their own ids.
        """
        request = checked(
            QueryRequest,
            parameters=to_jsonable_python(parameters),
            limit=limit,
            reveal=reveal,
            exact=exact,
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
        """Run read-only Cypher. Needs the `analyst` role, and `all_tenants` if there are several.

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
    def access_report(
        self, subject_ids: str | Iterable[str], *, reference: str | None = None, exact: bool = False
    ) -> Flow[AccessReport]:
        """For the privacy team: all that is held on the person whose ids these are. Recorded."""
        request = checked(
            AccessRequest, subject_ids=listed(subject_ids), reference=reference, exact=exact
        )
        return post("/v1/access-reports", request, AccessReport)

    @operation
    def access_answer(
        self,
        subject_ids: str | Iterable[str],
        *,
        reference: str | None = None,
        addressee: str | None = None,
        sender: str | None = None,
        exact: bool = False,
    ) -> Flow[AccessAnswer]:
        """The document to send to the person whose ids these are, as `.html`. It is recorded."""
        request = checked(
            AnswerRequest,
            subject_ids=listed(subject_ids),
            reference=reference,
            addressee=addressee,
            sender=sender,
            exact=exact,
        )
        return post("/v1/access-answers", request, AccessAnswer)
