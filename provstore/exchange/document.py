"""A document in normal form: the same whatever format it came in.

Repeats are merged, undeclared things are given the kind that their place implies, times are in
UTC, and only types, roles, our own terms and the attributes asked for remain.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from provstore.errors import InvalidDocument
from provstore.exchange.merging import merged, unified, without_repeats
from provstore.exchange.names import store_of
from provstore.exchange.notes import Notes
from provstore.exchange.read import read
from provstore.exchange.read.source import Source
from provstore.exchange.records import (
    ACTIVITY,
    ELEMENTS,
    ENTITY,
    KINDS,
    REFERENCE,
    TIME,
    UNQUALIFIED,
    UNTYPED,
    Attribute,
    Record,
    element,
)
from provstore.exchange.times import in_utc
from provstore.exchange.vocabulary import (
    DPV,
    EDGE,
    LABEL,
    OTHER_ROLE,
    PROV,
    PS,
    RDFS,
    RELATION,
    ROLE,
    TYPE,
)
from provstore.model.exchange import Format

_TIME_POSITIONS = {
    name: [position for position, what in enumerate(kind.arguments.values()) if what == TIME]
    for name, kind in KINDS.items()
}
_ELEMENT_POSITIONS = {
    name: [(at, what) for at, what in enumerate(kind.arguments.values()) if what in ELEMENTS]
    for name, kind in KINDS.items()
} | {"wasInfluencedBy": [(0, ENTITY), (1, ENTITY)]}
_NOT_LINEAGE = {"alternateOf", "wasInfluencedBy", "wasStartedBy", "wasEndedBy"}
_WITH_ROLES = {"wasAssociatedWith"} | {kind for kind, times in _TIME_POSITIONS.items() if times}
# An export writes these beside our own terms, and will write them again.
_RESTATED = {f"{DPV}has{name}" for name in ("Purpose", "DataSubject", "Recipient", "Processing")}


@dataclass
class Document:
    """`elements` gives, by kind and IRI, one record for each bundle that describes the thing."""

    notes: Notes
    elements: dict[str, dict[str, list[Record]]] = field(
        default_factory=lambda: {kind: {} for kind in ELEMENTS}
    )
    relations: list[Record] = field(default_factory=list)
    bundles: set[str] = field(default_factory=set)


def parse(
    data: bytes,
    format_: Format,
    keep: Sequence[str] = (),
    disguises: Mapping[str, str] | None = None,
) -> Document:
    source = Source(data, Notes(), disguises)
    with source.notes.explaining():
        return _document(source, format_, keep)


def _document(source: Source, format_: Format, keep: Sequence[str]) -> Document:
    records = list(read(source, format_))
    builder = _Builder(source, {_attribute_named(source, name) for name in keep})
    document = builder.build(records)
    if not any(document.elements.values()) and _is_something_else(records, source.notes):
        raise InvalidDocument("The document holds no PROV entity, activity or agent.")
    return document


def _is_something_else(records: list[Record], notes: Notes) -> bool:
    """An empty PROV document is fine; a file that has content, none of it PROV, is a mistake."""
    kinds = {note.kind for note in notes.listed()}
    return "missing-end" not in kinds and (
        bool(records) or bool(kinds & {"unknown-statement", "remote-context"})
    )


def _attribute_named(source: Source, name: str) -> str:
    prefix, _, local = name.partition(":")
    iri = source.prefixes[prefix] + local if prefix in source.prefixes else name
    return {RDFS + "label": LABEL, PROV + "atLocation": PROV + "location"}.get(iri, iri)


class _Builder:
    def __init__(self, source: Source, keep: set[str]) -> None:
        self.document = Document(source.notes)
        self.notes = source.notes
        self.subject_ids = source.disguises.keys()
        self.keep = keep
        self.unused = set(keep)

    def build(self, records: list[Record]) -> Document:
        relations, untyped = [], []
        for record in records:
            if record.kind in ELEMENTS:
                self.declare(record)
            elif record.kind == UNTYPED:
                untyped.append(record)
            elif all(record.arguments[: KINDS[record.kind].required]):
                relations.append(self.relation(record))
            else:
                self.notes.add("missing-end", f"{record.kind} {record.id or ''}".strip())
        self.document.relations = without_repeats(unified(relations))
        self.infer()
        for record in untyped:
            self.describe(record)
        self.remark()
        return self.document

    def declare(self, record: Record) -> None:
        if not record.id:
            raise InvalidDocument(f"An {record.kind} has no identifier.")
        clean = self.cleaned(record)
        descriptions = self.document.elements[record.kind].setdefault(record.id, [])
        for position, earlier in enumerate(descriptions):
            if earlier.bundle == record.bundle:
                descriptions[position] = merged(earlier, clean)
                pairs = zip(earlier.arguments, clean.arguments, strict=True)
                if any(old and new and old != new for old, new in pairs):
                    self.notes.add("conflicting-times", record.id)
                return
        descriptions.append(clean)

    def relation(self, record: Record) -> Record:
        if record.attributes and record.kind not in _WITH_ROLES:
            renamed = [
                (OTHER_ROLE, *one[1:]) if one[0] == ROLE else one for one in record.attributes
            ]
            record = record._replace(attributes=tuple(renamed))
        if record.id is None:
            return self.cleaned(record)
        if record.id.startswith(EDGE):
            ends = record.arguments[:2] + (None,) * (len(record.arguments) - 2)
            return Record(record.kind, None, ends)
        if record.id.startswith(RELATION) or record.kind in UNQUALIFIED:
            record = record._replace(id=None)
        return self.cleaned(record)

    def cleaned(self, record: Record) -> Record:
        kind, iri, arguments, attributes, bundle = record
        if bundle:
            self.document.bundles.add(bundle)
        for at in _TIME_POSITIONS[kind]:
            if text := arguments[at]:
                arguments = (*arguments[:at], self.time(text), *arguments[at + 1 :])
        if attributes:
            if iri and store_of(iri):  # An export makes its labels anew.
                attributes = tuple(found for found in attributes if found[0] != LABEL)
            attributes = tuple(sorted({found for found in attributes if self.keeps(kind, found)}))
        elif arguments is record.arguments:
            return record
        return Record(kind, iri, arguments, attributes, bundle)

    def keeps(self, kind: str, attribute: Attribute) -> bool:
        name, text, datatype = attribute
        if kind in UNQUALIFIED or (text in self.subject_ids and not name.startswith(PS)):
            kept = False
        elif name == TYPE:
            return datatype != REFERENCE or text != PROV + KINDS[kind].prov_class
        elif name in self.keep:
            self.unused.discard(name)
            kept = True
        else:
            kept = name.startswith(PS) if kind in ELEMENTS else name in (ROLE, OTHER_ROLE)
        restated = name in _RESTATED and text.startswith(("urn:provstore:", DPV))
        if not (kept or restated or name == TYPE):
            self.notes.dropped_attributes[name] += 1
        return kept

    def time(self, text: str) -> str | None:
        try:
            time, has_zone = in_utc(text)
        except (ValueError, OverflowError):
            self.notes.add("unreadable-time", text[:40])
            return None
        if not has_zone:
            self.notes.add("time-without-zone", text)
        return time

    def infer(self) -> None:
        """Engines name an agent as what starts a run, so a start or end retypes nothing."""
        elements = self.document.elements
        for record in sorted(self.document.relations, key=lambda one: one.kind in _NOT_LINEAGE):
            for at, kind in _ELEMENT_POSITIONS[record.kind]:
                iri = record.arguments[at]
                if not iri or iri in elements[kind]:
                    continue
                if record.kind not in _NOT_LINEAGE or not self.kinds_of(iri):
                    self.assume(kind, iri)

    def assume(self, kind: str, iri: str) -> None:
        self.document.elements[kind][iri] = [element(kind, iri)]
        self.notes.add(f"inferred-{kind}", iri)

    def kinds_of(self, iri: str | None) -> list[str]:
        return [kind for kind in ELEMENTS if iri in self.document.elements[kind]]

    def describe(self, record: Record) -> None:
        kinds = self.kinds_of(record.id)
        for kind in kinds:
            self.declare(record._replace(kind=kind, arguments=element(kind, "").arguments))
        if not kinds:
            self.notes.dropped_attributes.update(name for name, _, _ in record.attributes)

    def remark(self) -> None:
        elements = self.document.elements
        for iri in sorted(elements[ENTITY].keys() & elements[ACTIVITY].keys()):
            self.notes.add("entity-and-activity", iri)
        for record in self.document.relations:
            if record.kind in _NOT_LINEAGE:
                self.notes.add("not-lineage", record.kind)
        for name in sorted(self.unused):
            self.notes.add("nothing-to-keep", name)
