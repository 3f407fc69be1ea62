"""JSON-LD, PROV-JSONLD included. A context given by address is stood in for, never fetched."""

from collections.abc import Iterator
from typing import Any

import orjson
from pyoxigraph import RdfFormat

from provstore.exchange.provo import ACTIVITY_TIMES, CLASSES, PROPERTY_OF_ATTRIBUTE
from provstore.exchange.read import rdf
from provstore.exchange.read.provo import ALL_QUALIFIERS, ARGUMENTS, PLAIN, PROVEXT
from provstore.exchange.read.source import Source, broken, listed
from provstore.exchange.records import ACTIVITY, KINDS, TIME, Record
from provstore.exchange.vocabulary import ASSUMED_PREFIXES, DATE_TIME, LABEL, PROV, VALUE

# JSON-LD drops a key that no context defines. Under this vocabulary it is counted instead.
_OUTERMOST = {"@vocab": "urn:provstore:undefined:", **ASSUMED_PREFIXES}


def _term(iri: str, what: str = "") -> dict[str, str]:
    return {"@id": iri, "@type": DATE_TIME if what == TIME else "@id"}


def _class_term(name: str) -> dict[str, Any]:
    """In PROV-JSONLD a relation is its qualified node, with its arguments under their names."""
    kind = KINDS[name]
    properties = ACTIVITY_TIMES if name == ACTIVITY else ARGUMENTS.get(name, ())
    arguments = list(kind.arguments.items())
    terms: dict[str, Any] = {}
    if name in ALL_QUALIFIERS:
        terms[arguments.pop(0)[0]] = {"@reverse": ALL_QUALIFIERS[name], "@type": "@id"}
    terms |= {key: _term(iri, what) for (key, what), iri in zip(arguments, properties, strict=True)}
    return {"@id": CLASSES.get(name, PROVEXT + kind.prov_class), "@context": terms}


_PROV_JSONLD = {
    "@version": 1.1,
    "provext": PROVEXT,
    **{name.removeprefix(PROV): _term(iri) for name, iri in PROPERTY_OF_ATTRIBUTE.items()},
    "label": PROPERTY_OF_ATTRIBUTE[LABEL],
    "value": VALUE,
    "Bundle": PROV + "Bundle",
    **{kind.prov_class: _class_term(name) for name, kind in KINDS.items()},
}
# Most other contexts give PROV-O's terms their own names.
_PROV_O = {
    **{iri.removeprefix(PROV): iri for iri in (*CLASSES.values(), *ACTIVITY_TIMES)},
    **{
        iri.removeprefix(PROV): _term(iri)
        for iri in (*PLAIN, *ALL_QUALIFIERS.values(), *sum(ARGUMENTS.values(), ()))
        if iri.startswith(PROV)
    },
    "generated": _term(PROV + "generated"),
    "atTime": PROV + "atTime",
    "label": PROPERTY_OF_ATTRIBUTE[LABEL],
    "id": "@id",
    "type": "@type",
}
# NIDM names its instances under a prefix that only its context declares.
_NIDM = _PROV_O | {"niiri": "http://iri.nidash.org/"}


def recognises(tree: Any) -> bool:
    return any(
        isinstance(node, dict) and not node.keys().isdisjoint(("@context", "@graph", "@id"))
        for node in listed(tree)
    )


def read(source: Source, tree: Any) -> Iterator[Record]:
    _replace_addresses(source, tree)
    for node in listed(tree):
        if isinstance(node, dict):
            node["@context"] = [_OUTERMOST, *listed(node.get("@context", []))]
    try:
        text = orjson.dumps(tree)
    except orjson.JSONEncodeError as error:
        raise broken(None, str(error)) from None
    return rdf.read(source, text, RdfFormat.JSON_LD)


def _replace_addresses(source: Source, tree: Any) -> None:
    pending = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            pending += node
        elif isinstance(node, dict):
            pending += node.values()
            if "@context" in node:
                node["@context"] = [_local(source, part) for part in listed(node["@context"])]


def _local(source: Source, context: Any) -> Any:
    if isinstance(context, dict):
        source.prefixes.update({k: v for k, v in context.items() if isinstance(v, str)})
        if "@import" in context:
            return _local(source, str(context.pop("@import"))) | context
    if not isinstance(context, str):
        return context
    if "openprovenance.org/prov-jsonld" in context:
        return _PROV_JSONLD
    source.notes.add("remote-context", context)
    return _NIDM if "nidm" in context else _PROV_O
