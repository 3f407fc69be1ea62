"""Saved queries and the Cypher editor."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from fastapi import Response

from provstore.errors import Forbidden, ProvstoreError
from provstore.model.access import Role
from provstore.model.base import checked
from provstore.model.queries import (
    USUAL_ROWS,
    CypherRequest,
    Parameter,
    QueryRequest,
    QueryResult,
    Recipe,
    assigned,
    json_or_text,
)
from provstore.server.console import wording
from provstore.server.console.fields import Field, Kind, as_options
from provstore.server.console.routing import page
from provstore.server.console.selecting import EXACT
from provstore.server.console.visit import Visit
from provstore.server.graph.connection import Row
from provstore.server.service.browsing.found import Found
from provstore.server.service.queries import adhoc, guide, saved

_KINDS: dict[str, Kind] = {"subjects": "people", "integer": "number", "sink": "choice"}
_HINTS = {
    "subjects": " One to a line.",
    "time": " As 2027-01-31 09:30, in UTC.",
    "end": " A date includes its whole day.",
}
_PSEUDONYMS = Field("pseudonyms", "Show pseudonyms in place of people's own ids", "check")
_EXAMPLE = Recipe(
    question="",
    query="MATCH (sweep:Sweep {tenant: $tenant})\n"
    "RETURN sweep.kind AS kind, sweep.state AS state, count(*) AS sweeps\nORDER BY kind, state",
)
_SUBJECTS = Field("subjects", "People", "people", "As who=id. The query gets the pseudonym.")
_PARAMETERS = Field("parameters", "Other parameters", "people", "As name=value, one to a line.")


@page("/queries", Role.PRIVACY)
async def library(visit: Visit) -> Response:
    return await visit.page("queries", library=saved.list_all(*visit.asking))


@page("/query", Role.PRIVACY)
async def saved_query(visit: Visit) -> Response:
    query = saved.find(*visit.asking, visit.text("name"))
    fields = [*(_field(visit, each) for each in query.parameters), EXACT, _PSEUDONYMS]

    async def run() -> QueryResult:
        parameters = {
            each.name: (visit.lines if each.kind == "subjects" else visit.text)(f"${each.name}")
            for each in query.parameters
        }
        request = checked(
            QueryRequest,
            parameters={name: value or None for name, value in parameters.items()},
            limit=visit.rows_for(query.name, USUAL_ROWS),
            exact=bool(visit.text("exact")),
        )
        return await saved.run(*visit.asking, query.name, request)

    visit.note_typed(visit.lines("$subject_ids"))
    answer = await _answer(visit, fields, run)
    return await visit.page("query", query=query, **answer)


@page("/cypher", Role.ANALYST)
async def cypher(visit: Visit) -> Response:
    if await adhoc.would_read_too_much(*visit.asking):
        raise Forbidden(
            "This store has several tenants, and Cypher would read them all.",
            remedy="Ask an administrator for a token that may query every tenant.",
        )
    seconds = visit.store.settings.query_seconds
    hint = f"It can only read, is recorded, and stops after {seconds:g} seconds. $tenant is yours."
    described = guide.describe()
    numbered = {str(number): each for number, each in enumerate(described.recipes)}
    recipe = numbered.get(visit.text("recipe"), _EXAMPLE)
    others = [name for name in recipe.parameters if name not in recipe.subject_parameters]
    fields = [
        Field("query", "Query", "code", hint, required=True, usual=recipe.query.strip()),
        replace(_SUBJECTS, usual="\n".join(f"{name}=" for name in recipe.subject_parameters)),
        replace(_PARAMETERS, usual="\n".join(f"{name}=" for name in others)),
    ]

    async def run() -> QueryResult:
        subjects = assigned(visit.lines("subjects"))
        request = checked(
            CypherRequest,
            query=visit.text("query"),
            parameters=assigned(visit.lines("parameters"), json_or_text) | subjects,
            subject_parameters=list(subjects),
            limit=visit.rows_for("cypher", USUAL_ROWS),
        )
        return await adhoc.run(*visit.asking, request)

    answer = await _answer(visit, fields, run)
    return await visit.page("cypher", guide=described, recipe=recipe, **answer)


def _field(visit: Visit, parameter: Parameter) -> Field:
    return Field(
        f"${parameter.name}",
        "People" if parameter.name == "subject_ids" else wording.in_words(parameter.name),
        _KINDS.get(parameter.kind, "text"),
        parameter.description.replace("`", "") + _HINTS.get(parameter.kind, ""),
        required=not parameter.optional,
        options=as_options(visit.store.policy.sinks),
    )


async def _answer(
    visit: Visit, fields: list[Field], run: Callable[[], Awaitable[QueryResult]]
) -> Row:
    """A query runs only when it was sent from its form, so no link from elsewhere can run one."""
    shown: Row = {"fields": fields, "result": None, "error": None, "typed": None}
    if not visit.text("asked"):
        return shown
    try:
        result = await run()
    except ProvstoreError as error:
        labels = {each.name.removeprefix("$"): each.label for each in fields}
        said = wording.plain(error, labels, visit.lines("$subject_ids"))
        return shown | {"typed": visit.fields, "error": said}
    rows = Found(result.records, result.truncated)
    return shown | {"typed": visit.fields, "result": result, "rows": rows}
