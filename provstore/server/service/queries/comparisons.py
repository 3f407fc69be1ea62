"""Finds where a query compares a property of the graph with a value whose kind can be told.

In Cypher such a comparison of different kinds is null, so the query gives no rows and no error.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from provstore.server.service.queries import guide

_OPERATOR = r"(?:= ~|< >|< =|> =|[=<>]|(?i:starts with|ends with|contains))"
# Whatever may come before or after a comparison, and so leaves its operand as it is.
_BEFORE = r"(?:(?<=[(\[,|] )|(?<=\w )(?<!\. ))"
_AFTER = r"(?! [-+*/%^.(\[])(?!\S)"
_VALUE = r"(?P<value>'|\$ \w+|\d+|(?i:date|datetime) \((?: [^()\s]+)* \))"
_PROPERTY = r"(?P<variable>[^\W\d]\w*) \. (?P<name>\w+)"
_COMPARED = [
    re.compile(rf"{_BEFORE}{_PROPERTY} {_OPERATOR} {_VALUE}{_AFTER}"),
    re.compile(rf"{_BEFORE}{_VALUE} {_OPERATOR} {_PROPERTY}{_AFTER}"),
]
_PATTERN = re.compile(
    r"[(\[] (?:(?P<variable>\w+) )?: (?P<label>\w+) (?:\{(?P<map>[^{}]*)\}|[)\]]|(?i:where) )"
)
_ENTRY = re.compile(rf"(?:^|,) (?P<name>\w+) : {_VALUE}(?= ,| $)")


class Use(NamedTuple):
    """A property, on the `label` that the query gives its owner, if it gives just one."""

    label: str | None
    name: str

    @property
    def kind(self) -> str | None:
        described = guide.properties()
        tables = [described.get(self.label, {})] if self.label else described.values()
        kinds = {table[self.name] for table in tables if self.name in table}
        return kinds.pop() if len(kinds) == 1 else None


def uses(tokens: str) -> Iterator[Use]:
    """Each property that is read from a variable, or matched in a pattern."""
    labels = _labels(tokens)
    for read in re.finditer(rf"(?<![.$] )\b{_PROPERTY}", tokens):
        yield Use(labels.get(read["variable"]), read["name"])
    for pattern in _PATTERN.finditer(tokens):
        for name in re.findall(r"(?:^|,) (\w+) :", pattern["map"] or ""):
            yield Use(pattern["label"], name)


def comparisons(tokens: str) -> Iterator[tuple[Use, str]]:
    """Each property with the tokens of its value: `'`, `$ name`, a number, or `date ( … )`."""
    labels = _labels(tokens)
    for form in _COMPARED:
        for found in form.finditer(tokens):
            if found["variable"] in labels:
                yield Use(labels[found["variable"]], found["name"]), found["value"]
    for pattern in _PATTERN.finditer(tokens):
        for entry in _ENTRY.finditer(pattern["map"] or ""):
            yield Use(pattern["label"], entry["name"]), entry["value"]


def _labels(tokens: str) -> dict[str, str | None]:
    """The variables of patterns. One that is also made by `AS` or `IN` could be anything."""
    labels: dict[str, set[str]] = defaultdict(set)
    for pattern in _PATTERN.finditer(tokens):
        labels[pattern["variable"]].add(pattern["label"])
    made = {a or b for a, b in re.findall(r"(?i)\bas (\w+)|[(\[] (\w+) in\b", tokens)}
    return {
        variable: next(iter(labels[variable])) if len(labels[variable]) == 1 else None
        for variable in set(re.findall(r"[(\[] (\w+) [:)\]{]", tokens)) - made
    }
