"""PROV-JSON."""

import json
from collections.abc import Iterator
from typing import Any

from provstore.exchange.read.source import Scope, Source, broken, listed
from provstore.exchange.read.statements import POSITIONS, combinations, entries, statement
from provstore.exchange.records import TEXT, Attribute, Record
from provstore.exchange.vocabulary import BOOLEAN, PROV, XSD

_ARGUMENTS = {
    keyword: {PROV + name: position for name, position in positions.items()}
    for keyword, positions in POSITIONS.items()
}
# ProvToolbox writes these two statements' arguments without a prefix.
_BARE_ARGUMENTS = {"qualifiedHadMember", "qualifiedAlternateOf"}
# It also repeats a bundle's name and default prefix inside the bundle.
_NOT_STATEMENTS = {"prefix", "@id", "defaultNamespace"}
_DATATYPES = {bool: BOOLEAN, int: XSD + "integer", float: XSD + "double"}
_ENTRIES = PROV + "key-entity-set"


def read(source: Source, tree: Any) -> Iterator[Record]:
    if not isinstance(tree, dict):
        raise broken(None, "PROV-JSON is one object, with keys such as `entity` and `used`")
    return _container(_scope(Scope(source, {}), tree), tree, None)


def _members(value: Any, where: str) -> Iterator[tuple[str, Any]]:
    for part in listed(value):
        if not isinstance(part, dict):
            raise broken(None, f"`{where[:200]}` must be an object")
        yield from part.items()


def _scope(outer: Scope, container: dict[str, Any]) -> Scope:
    prefixes = dict(_members(container.get("prefix", {}), "prefix"))
    if not all(isinstance(namespace, str) for namespace in prefixes.values()):
        raise broken(None, "each prefix must have one IRI")
    return outer.within({"" if name == "default" else name: iri for name, iri in prefixes.items()})


def _container(scope: Scope, container: dict[str, Any], bundle: str | None) -> Iterator[Record]:
    for key, section in container.items():
        keyword = "wasEndedBy" if key == "wasEndedby" else key  # As the official schema has it.
        if keyword == "bundle":
            yield from _bundles(scope, section)
        elif keyword in POSITIONS:
            for name, bodies in _members(section, keyword):
                for body in listed(bodies) or [{}]:
                    yield from _records(scope, keyword, name, body, bundle)
        elif keyword not in _NOT_STATEMENTS:
            scope.source.notes.add("unknown-statement", keyword)


def _bundles(scope: Scope, section: Any) -> Iterator[Record]:
    for name, bodies in _members(section, "bundle"):
        for body in listed(bodies):
            container = dict(_members(body, name))
            inner = _scope(scope, container)
            yield from _container(inner, container, inner[name])


def _records(
    scope: Scope, keyword: str, name: str, body: Any, bundle: str | None
) -> Iterator[Record]:
    if not isinstance(body, dict):
        raise broken(None, f"{keyword} `{name[:200]}` must be an object")
    if keyword == "wasInfluencedBy" and "prov:activity" in body and "ps:endedBy" in body:
        keyword, body = "wasEndedBy", _without_disguise(body)
    elif keyword in _BARE_ARGUMENTS:
        body = {f"prov:{k}" if k in POSITIONS[keyword] else k: v for k, v in body.items()}
    positions = _ARGUMENTS[keyword]
    arguments: list[Any] = [None] * len(positions)
    attributes: list[Attribute] = []
    members: list[str] = []
    simple = True
    for key, value in body.items():
        iri = scope[key]
        if iri in positions:
            arguments[positions[iri]] = value
            simple = simple and type(value) is str
        elif type(value) is str:
            attributes.append((iri, value, TEXT))
        elif iri == _ENTRIES:
            members = _entry_names(value)
        elif type(value) is list:
            attributes += [_attribute(scope, iri, one) for one in value if one is not None]
        elif value is not None:
            attributes.append(_attribute(scope, iri, value))
    for chosen in [arguments] if simple else combinations([_texts(value) for value in arguments]):
        record = statement(scope, keyword, name, chosen, attributes, bundle)
        yield record
    if members:
        yield from entries(scope, record, members)


def _without_disguise(body: dict[str, Any]) -> dict[str, Any]:
    """Our writer puts an end among the influences; see there."""
    added = ("prov:influencee", "prov:influencer", "ps:endedBy")
    return {key: value for key, value in body.items() if key not in added}


def _texts(value: Any) -> list[str]:
    texts = [one.get("$") if isinstance(one, dict) else one for one in listed(value)]
    return [str(text) for text in texts if text is not None]


def _entry_names(value: Any) -> list[str]:
    if isinstance(value, dict) and "$" not in value:
        value = [entity for key, entity in value.items() if key != "$key-datatype"]
    return _texts(value)


def _attribute(scope: Scope, name: str, value: Any) -> Attribute:
    if isinstance(value, dict) and "$" in value:
        datatype, language = str(value.get("type") or ""), str(value.get("lang") or "")
        return scope.attribute(name, _spelt(value["$"]), datatype, language)
    return name, _spelt(value), _DATATYPES.get(type(value), TEXT)


def _spelt(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
