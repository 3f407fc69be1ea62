"""Runs Cypher that a person wrote, and says what may have made it miss its rows.

Neo4j warns of names that no node has ever had. The guide adds what Neo4j cannot know: that a name
is right though unused so far, which label has which property, and of what kind each is.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime
from difflib import get_close_matches
from typing import Any

from provstore.model.queries import QueryResult
from provstore.server.graph import cypher_text, read_only
from provstore.server.graph.connection import Row
from provstore.server.graph.read_only import Notice
from provstore.server.service.queries import guide
from provstore.server.service.queries.comparisons import comparisons, uses
from provstore.server.state import Store
from provstore.tables.times import read_time

_KINDS = {str: "text", int: "integer", bool: "boolean", datetime: "datetime", date: "date"}
_CALLED = {"text": "text", "integer": "a number"}
_WRITTEN = {
    "text": "Put the value in quotes.",
    "integer": "Write a number, without quotes.",
    "boolean": "Write true or false, without quotes.",
    "datetime": "Write the value as datetime('2027-01-31').",
    "date": "Write the value as date('2027-01-31').",
    "list": "Write `value IN` before the property.",
    "bytes": "It is encrypted, and cannot be searched.",
}
# A node with one of these labels may have the others too.
_FAMILIES = (
    {"Activity", "Verification", "Declassification", "Renewal"},
    {"Disclosure", "Export", "DiagnosticReading"},
)


async def run(store: Store, text: str, parameters: Row, limit: int) -> QueryResult:
    tokens = cypher_text.tokens(cypher_text.unescaped(text))
    parameters = _typed(tokens, parameters)
    result, notices = await read_only.run(
        store.graph, text, parameters, limit=limit, seconds=store.settings.query_seconds
    )
    unknown = {notice.text for notice in notices if notice.unknown and not _is_known(notice)}
    warnings = [
        *(_worded(n) for n in notices if not n.unknown or n.text in unknown),
        *_misplaced(tokens, unknown),
        *_mismatched(tokens, parameters),
    ]
    result.warnings = list(dict.fromkeys(warnings))
    return result


def _typed(tokens: str, parameters: Row) -> Row:
    """A parameter that is only ever compared with properties of one kind takes that kind.

    JSON has no dates, and whoever types `1042` has not said whether that is text.
    """
    wanted = defaultdict(list)
    for use, value in comparisons(tokens):
        wanted[value].append(use.kind)
    typed = dict(parameters)
    for name, times in Counter(re.findall(r"\$ (\w+)", tokens)).items():
        kinds = wanted[f"$ {name}"]
        if name in typed and len(kinds) == times and len(set(kinds)) == 1:
            typed[name] = _as_kind(typed[name], kinds[0])
    return typed


def _as_kind(value: Any, kind: str | None) -> Any:
    if kind == "text" and type(value) is int:
        return str(value)
    if kind in ("date", "datetime") and isinstance(value, str):
        with suppress(ValueError):
            time = read_time(value, None)
            return time.date() if kind == "date" else time
    return value


def _names(what: str | None) -> set[str]:
    if what == "property":
        return set().union(*guide.properties().values())
    described = guide.describe()
    return {
        each.name for each in (described.labels if what == "label" else described.relationships)
    }


def _is_known(notice: Notice) -> bool:
    return notice.text in _names(notice.unknown)


def _worded(notice: Notice) -> str:
    if not notice.unknown:
        return f"Neo4j says: {notice.text}"
    hint = _nearest(notice.text, _names(notice.unknown))
    return f"The graph has no {notice.unknown} `{notice.text}`.{hint}"


def _misplaced(tokens: str, unknown: set[str]) -> Iterator[str]:
    described = guide.properties()
    for label, name in uses(tokens):
        if label in described and name not in unknown:
            family = next((family for family in _FAMILIES if label in family), {label})
            public = set().union(*(described[member] for member in family))
            if name not in public and name in _names("property"):
                yield f"`{label}` has no public property `{name}`.{_nearest(name, public)}"


def _mismatched(tokens: str, parameters: Row) -> Iterator[str]:
    for use, value in comparisons(tokens):
        kind, given = use.kind, _kind_of(value, parameters)
        if kind and given and kind != given:
            ours, theirs = (_CALLED.get(each, f"a {each}") for each in (kind, given))
            yield (
                f"`{use.name}` is {ours}, and comparing it with {theirs} matches nothing. "
                + _WRITTEN[kind]
            )


def _kind_of(value: str, parameters: Row) -> str | None:
    if value.startswith("$"):
        return _KINDS.get(type(parameters.get(value[2:])))
    return "text" if value == "'" else "integer" if value.isdigit() else value.split()[0].lower()


def _nearest(name: str, names: Iterable[str]) -> str:
    spelt = {each.casefold(): each for each in names}
    near = get_close_matches(name.casefold(), sorted(spelt), 1)
    return "".join(f" Did you mean `{spelt[each]}`?" for each in near)
