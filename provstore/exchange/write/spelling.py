"""How IRIs and text are spelt in the formats."""

import re
from collections.abc import Callable, Hashable, Mapping
from typing import TypeVar

import orjson

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

# Local names that every reader takes without escapes; matched from the end of the IRI.
_REVERSED_LOCAL = re.compile(r"(?:(?!\.)[A-Za-z0-9_.-]*[A-Za-z0-9_](?!.?%))?")
_REMEMBERED = 20_000


class Memo(dict[K, V]):
    """A function's recent results, as a dictionary, whose hits cost no Python call."""

    def __init__(self, function: Callable[[K], V]) -> None:
        self._function = function

    def __missing__(self, key: K) -> V:
        if len(self) >= _REMEMBERED:
            self.clear()
        value = self[key] = self._function(key)
        return value


def split(iri: str, reversed_local: re.Pattern[str] = _REVERSED_LOCAL) -> tuple[str, str]:
    """An IRI's namespace and its longest safe local name, which may be empty."""
    found = reversed_local.match(iri[::-1])
    cut = len(iri) - (found.end() if found else 0)
    return iri[:cut], iri[cut:]


def quoted(text: str) -> str:
    """A JSON string, which is also a Turtle one."""
    return orjson.dumps(text).decode()


class Prefixes:
    """Qualified names, with a new prefix for each namespace met."""

    def __init__(self, given: Mapping[str, str]) -> None:
        self.of_namespace = {namespace: prefix for prefix, namespace in given.items()}
        self._given = len(given)
        self.names = Memo(self._name)

    def _name(self, iri: str) -> str:
        namespace, local = split(iri)
        if namespace not in self.of_namespace:
            self.of_namespace[namespace] = f"ns{len(self.of_namespace) - self._given + 1}"
        return f"{self.of_namespace[namespace]}:{local}"
