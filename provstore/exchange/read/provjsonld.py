"""PROV-JSONLD: a stand-in for its context, and its names as PROV reads them."""

from typing import Any

from provstore.exchange.provo import (
    ACTIVITY_TIMES,
    CLASSES,
    PROPERTY_OF_ATTRIBUTE,
    PROVEXT,
    QUALIFIED_ARGUMENTS,
    QUALIFIERS,
)
from provstore.exchange.read.source import Scope, listed
from provstore.exchange.records import ACTIVITY, KINDS, TIME
from provstore.exchange.vocabulary import DATE_TIME, LABEL, PROV, VALUE


def term(iri: str, what: str = "") -> dict[str, Any]:
    return {"@id": iri, "@type": DATE_TIME if what == TIME else "@id"}


def _class_term(name: str) -> dict[str, Any]:
    """A relation is its qualified node, with its arguments under their names."""
    properties = ACTIVITY_TIMES if name == ACTIVITY else QUALIFIED_ARGUMENTS.get(name, ())
    arguments = list(KINDS[name].arguments.items())
    terms: dict[str, Any] = {}
    if name in QUALIFIERS:
        terms[arguments.pop(0)[0]] = {"@reverse": QUALIFIERS[name], "@type": "@id"}
    terms |= {key: term(iri, what) for (key, what), iri in zip(arguments, properties, strict=True)}
    return {"@id": CLASSES[name], "@context": terms}


def _dictionary_term(change: str) -> dict[str, Any]:
    pair = {"@context": {"entity": term(PROV + "pairEntity"), "key": PROV + "pairKey"}}
    terms = {
        "newDictionary": {"@reverse": f"{PROV}qualified{change}", "@type": "@id"},
        "oldDictionary": term(PROV + "dictionary"),
        "keyEntityPair": term(PROV + "insertedKeyEntityPair") | pair,
    }
    return {"@id": PROV + change, "@context": terms}


_CLASS_TERMS = {kind.prov_class: _class_term(name) for name, kind in KINDS.items()}
CONTEXT = {
    "@version": 1.1,
    "provext": PROVEXT,
    **{name.removeprefix(PROV): term(iri) for name, iri in PROPERTY_OF_ATTRIBUTE.items()},
    "label": PROPERTY_OF_ATTRIBUTE[LABEL],
    "value": VALUE,
    "Bundle": PROV + "Bundle",
    **_CLASS_TERMS,
    **{f"DerivedBy{change}From": _dictionary_term(change) for change in ("Insertion", "Removal")},
}
_NAME_KEYS = {"@id", "type", "role", "location", "newDictionary", "oldDictionary"} | {
    argument for kind in KINDS.values() for argument, what in kind.arguments.items() if what != TIME
}
# Earlier releases of ProvToolbox write classes and attributes with a prefix.
_EARLIER_CLASSES = {f"prov:{name}": name for name in _CLASS_TERMS}
_EARLIER_KEYS = {f"prov:{name}": name for name in ("type", "role", "location")}


def is_context(address: str) -> bool:
    return "openprovenance.org/" in address


def scope_of(node: dict[str, Any], outer: Scope) -> Scope:
    parts = (part for part in listed(node.get("@context")) if isinstance(part, dict))
    prefixes = {k: v for part in parts for k, v in part.items() if isinstance(v, str)}
    if (base := prefixes.pop("@base", "")).endswith(("#", ":")):
        prefixes[""] = base  # JSON-LD would cut such a namespace short.
    return outer.within(prefixes) if prefixes else outer


def normalise(node: dict[str, Any], scope: Scope) -> None:
    """Tools write any PROV prefix, but JSON-LD skips `entity:`, or one that stands for `run_`."""
    if isinstance(type_ := node.get("@type"), str) and type_ in _EARLIER_CLASSES:
        node["@type"] = _EARLIER_CLASSES[type_]
        for key in sorted(_EARLIER_KEYS.keys() & node.keys()):
            name = _EARLIER_KEYS[key]
            node[name] = [*listed(node.get(name, [])), *listed(node.pop(key))]
    for key in filter(_NAME_KEYS.__contains__, node):
        names = node[key]
        is_list = isinstance(names, list)
        node[key] = [_iri(name, scope) for name in names] if is_list else _iri(names, scope)


def _iri(name: Any, scope: Scope) -> Any:
    if not isinstance(name, str):
        return name
    prefix, colon, local = name.partition(":")
    is_declared = (prefix if colon else "") in scope.prefixes and not local.startswith("//")
    return scope[name] if is_declared else name
