"""For privacy teams: saved queries, ad-hoc Cypher, and the table that both give."""

import json
from collections.abc import Callable, Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, JsonValue, model_validator

from provstore.errors import InvalidRequest
from provstore.model.base import Name, Reply, Request
from provstore.model.cells import as_csv
from provstore.model.people import Exact, Naming

USUAL_ROWS = 10_000
MOST_ROWS = 1_000_000
QUERY_LENGTH = 20_000

# For an `end`, a date alone means the end of that day. A `policy` defaults to the version in force.
ParameterKind = Literal["subjects", "text", "integer", "time", "end", "sink", "policy"]


class Parameter(Reply):
    name: str
    kind: ParameterKind
    optional: bool
    description: str


class SavedQuery(Reply):
    name: str
    question: str
    notes: str
    parameters: list[Parameter]
    built_in: bool
    text: str = Field(description="The file, which runs as it is in any Neo4j tool")


class SavedQueries(Reply):
    queries: list[SavedQuery]
    problems: dict[str, str] = Field(description="The team's files that cannot be used, and why")


class _Asking(Request):
    parameters: dict[Name, JsonValue] = Field(default_factory=dict, max_length=100, repr=False)
    limit: Annotated[int, Field(ge=1, le=MOST_ROWS)] = USUAL_ROWS


class QueryRequest(_Asking):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"parameters": {"subject_ids": ["customer-1042"]}}]}
    )

    reveal: bool = Field(False, description="Show subjects' own ids in place of pseudonyms")
    exact: Exact = False


class CypherRequest(_Asking):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "query": "MATCH (s:Subject {tenant: $tenant, subject_id: $who}) RETURN s",
                    "parameters": {"who": "customer-1042"},
                    "subject_parameters": ["who"],
                }
            ]
        }
    )

    query: Annotated[str, Field(min_length=1, max_length=QUERY_LENGTH, repr=False)]
    subject_parameters: list[Name] = Field(
        default_factory=list,
        max_length=100,
        description="The parameters that hold subject ids; the query gets their pseudonyms",
    )

    @model_validator(mode="after")
    def _marks_what_is_given(self) -> Self:
        if not self.parameters.keys() >= set(self.subject_parameters):
            raise ValueError("subject_parameters: each must be the name of one of `parameters`")
        return self


class QueryResult(Naming):
    columns: list[str]
    rows: list[list[Any]]
    truncated: bool = Field(description="The answer has more rows than these")
    warnings: list[str] = Field([], description="Why the rows may not be what was meant")

    @property
    def records(self) -> list[dict[str, Any]]:
        """Each row by column name, as `pandas.DataFrame` takes them."""
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def to_csv(self) -> str:
        return as_csv(self.columns, self.rows)


PropertyKind = Literal["text", "integer", "boolean", "datetime", "date", "list", "bytes"]


class NodeLabel(Reply):
    name: str
    meaning: str
    properties: dict[str, PropertyKind] = Field(description="Its key comes first")


class RelationshipType(Reply):
    name: str
    meaning: str
    starts: list[str]
    ends: list[str]
    properties: dict[str, PropertyKind]


class Recipe(Reply):
    question: str
    note: str = ""
    query: str
    parameters: list[str] = Field([])
    subject_parameters: list[str] = Field([], description="Each takes one person's id")


class GraphGuide(Reply):
    """The public part of the graph, for whoever writes Cypher."""

    labels: list[NodeLabel]
    relationships: list[RelationshipType]
    recipes: list[Recipe]
    internal: list[str] = Field(description="Labels and types that any release may change")


def assigned(assignments: Iterable[str], read: Callable[[str], Any] = str) -> dict[str, Any]:
    """Parameters from typed `name=value` lines. A name that is given again gets a list."""
    values: dict[str, list[Any]] = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not (name.strip() and equals):
            raise InvalidRequest("Each parameter must be written as name=value.", remedy="")
        values.setdefault(name.strip().removeprefix("$"), []).append(read(value.strip()))
    return {name: given[0] if len(given) == 1 else given for name, given in values.items()}


def json_or_text(value: str) -> Any:
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        return value
