"""A document in the store's terms: ids, plain links, and the statements to keep beside them."""

from dataclasses import dataclass, field
from typing import Any

from provstore.errors import InvalidDocument, LimitExceeded
from provstore.exchange import terms
from provstore.exchange.declared import declared
from provstore.exchange.dependencies import Link
from provstore.exchange.document import Document
from provstore.exchange.names import StoreNames, store_of
from provstore.exchange.records import ACTIVITY, AGENT, ELEMENTS, ENTITY, KINDS, Attribute, Record
from provstore.exchange.stored import packed
from provstore.exchange.vocabulary import DPV, PS, TYPE
from provstore.model import limits

_SORTS = {ENTITY: "object", ACTIVITY: "activity", AGENT: "agent"}
_ENDS = {name: [*kind.arguments.values()][:2] for name, kind in KINDS.items()}
# Relations that the graph holds as edges; the two that follow become lineage but keep their name.
_EDGES = {
    "wasDerivedFrom",
    "used",
    "wasGeneratedBy",
    "wasInformedBy",
    "wasAttributedTo",
    "wasAssociatedWith",
    "actedOnBehalfOf",
}
_LINKS = {*_EDGES, "specializationOf", "hadMember"}
_SENDERS = {terms.DISCLOSURE.type, terms.COPY.type, terms.SWEEP.type, terms.RENEWAL.type}
_RESTATED = {terms.METHOD.type, terms.STORE.type, terms.RECIPIENT.type}
_AGENT_KINDS = {type_: kind for kind, type_ in terms.AGENT_TYPES.items()}


@dataclass(slots=True)
class Node:
    """An entity, activity or agent. `own` holds its properties if it comes from an export of ours.

    `links` gives, for each kind of relation that starts here, the ids at the other end.
    """

    id: str
    own: dict[str, Any] | None = None
    links: dict[str, list[str]] = field(default_factory=dict)
    statements: list[str] = field(default_factory=list)

    @property
    def entering(self) -> int:
        """How many people the sender says enter at this entity, at least."""
        own = self.own
        return (
            len({*own["about_ids"], *own["mentioned_ids"]}) or int(own["brings_subjects"])
            if own
            else 0
        )


class Incoming:
    """`steps` holds each step that has no id, under the id of the envelope that it made.

    The `settled` entities come from an export of ours, and `corrections` replace revoked ones.
    `sender` is the namespace of the store that wrote the file, if one did.
    """

    def __init__(self, document: Document, names: StoreNames) -> None:
        self.notes = document.notes
        self.entities: dict[str, Node] = {}
        self.activities: dict[str, Node] = {}
        self.agents: dict[str, Node] = {}
        self.steps: dict[str, Node] = {}
        self.verifications: list[Node] = []
        self.declassifications: list[Node] = []
        self.links: list[Link] = []
        self.corrections: set[str] = set()
        self._names = names
        self.sender, self.revision = _sender(document)
        self.is_ours = self.sender == names.namespace
        self._nodes: dict[str, dict[str, Node]] = {kind: {} for kind in ELEMENTS}
        self._unlisted: dict[str, Node] = {}
        self._needed = _needed_copies(document)
        for kind in ELEMENTS:
            for iri, records in document.elements[kind].items():
                self._add(kind, iri, records)
        for record in document.relations:
            self._relate(record)
        self.settled = {id_ for id_, node in self.entities.items() if node.own}
        self.authorities = {(event.own or {})["authority_id"] for event in self.verifications}

    def _id(self, sort: str, iri: str) -> str:
        id_ = self._names.id(sort, iri)
        if len(id_) > limits.ID_LENGTH or not _is_printable(id_):
            raise LimitExceeded(
                f"An identifier is not 1 to {limits.ID_LENGTH} printable characters: {iri[:200]}",
                remedy="Nothing was written; shorten it.",
            )
        return id_

    def _add(self, kind: str, iri: str, records: list[Record]) -> None:
        attributes = [attribute for record in records for attribute in record.attributes]
        if iri not in self._needed and not _SENDERS.isdisjoint(attributes):
            self.notes.add("senders-record", iri)
        elif _RESTATED.isdisjoint(attributes) and not (
            kind == ACTIVITY and self._add_unlisted(iri, attributes)
        ):
            node = self._nodes[kind][iri] = Node(self._id(_SORTS[kind], iri))
            if kind == ENTITY:
                node.own, self.entities[node.id] = declared(terms.ENVELOPE, iri, attributes), node
            elif kind == ACTIVITY:
                node.own, self.activities[node.id] = declared(terms.STEP, iri, attributes), node
            else:
                kinds = [_AGENT_KINDS[one] for one in attributes if one in _AGENT_KINDS]
                node.own, self.agents[node.id] = {"kind": min(kinds, default=None)}, node
            for record in records:
                self._describe(node, record, is_ours=kind != AGENT and node.own is not None)

    def _add_unlisted(self, iri: str, attributes: list[Attribute]) -> bool:
        """Take an activity that is an event, or a step without an id. Say whether it was one."""
        output = self._names.id("step", iri)
        if output in self.entities and output != iri and terms.STEP.type in attributes:
            node = self.steps[output] = Node(output, declared(terms.STEP, iri, attributes))
        elif own := declared(terms.VERIFICATION, iri, attributes):
            own["claim_id"] = self._id("object", own.pop("claim"))
            own["authority_id"] = self._id("object", own.pop("authority"))
            self.verifications.append(node := Node(self._id("verification", iri), own))
        elif own := declared(terms.DECLASSIFICATION, iri, attributes):
            own["object_id"] = self._id("object", own.pop("original"))
            self.declassifications.append(node := Node(self._id("declassification", iri), own))
        else:
            return False
        self._unlisted[iri] = node
        return True

    def _describe(self, node: Node, record: Record, *, is_ours: bool) -> None:
        """Keep what the graph does not hold. Our own terms are never kept as a file gives them."""
        ours = (PS, DPV) if is_ours else PS
        kept = []
        for attribute in record.attributes:
            name, text, _ = attribute
            if not (text.startswith(ours) if name == TYPE else name.startswith(PS)):
                kept.append(attribute)
            elif not is_ours and attribute != terms.ELIDED:
                self.notes.dropped_attributes[text if name == TYPE else name] += 1
        if kept or record.bundle or any(record.arguments):
            node.statements.append(packed(record._replace(attributes=tuple(kept))))

    def _relate(self, record: Record) -> None:
        kind, (first, second, *_) = record.kind, record.arguments
        if first in self._unlisted or second in self._unlisted:
            self._relate_unlisted(kind, first, second)
            return
        owner, other = map(self._node, _ENDS[kind], (first, second))
        if owner is None or (second and other is None):
            return  # It belongs to one of the sender's records.
        if other and kind in _LINKS and terms.DETACHED not in record.attributes:
            owner.links.setdefault(kind, []).append(other.id)
            self.links.append((kind, owner.id, other.id))
        if terms.CORRECTION in record.attributes:
            self.corrections.add(owner.id)
        restated = kind == "wasInvalidatedBy" and owner.own and owner.own.get("status") == "ERASED"
        if kind == "wasInvalidatedBy" and not restated:
            self.notes.add("invalidation", str(first))
        restated = restated or (kind == "wasGeneratedBy" and owner.own and not second)
        if not restated and (kind not in _EDGES or record.bundle or not record.is_plain):
            owner.statements.append(packed(record))

    def _relate_unlisted(self, kind: str, first: str | None, second: str | None) -> None:
        if kind == "wasGeneratedBy" and (output := self._node(ENTITY, first)):
            self._unlisted[str(second)].links.setdefault("generated", []).append(output.id)
        elif first in self._unlisted and (other := self._node(_ENDS[kind][1], second)):
            self._unlisted[first].links.setdefault(kind, []).append(other.id)

    def _node(self, kind: str, iri: str | None) -> Node | None:
        if iri is None:
            return None
        if iri in self._nodes.get(kind, ()):
            return self._nodes[kind][iri]
        return next((nodes[iri] for nodes in self._nodes.values() if iri in nodes), None)


def _sender(document: Document) -> tuple[str | None, int]:
    agents = document.elements[AGENT]
    stores = {
        store_of(iri): own["revision"]
        for iri, records in agents.items()
        if (own := declared(terms.STORE, iri, [*records[0].attributes]))
    }
    if len(stores) > 1:
        remedy = "Nothing was written; import each store's export by itself."
        raise InvalidDocument("The document joins the exports of several stores.", remedy=remedy)
    # An export of release 0.1.0 shows its store only in its agents' names.
    stores = stores or dict.fromkeys(filter(None, map(store_of, agents)), 0)
    return stores.popitem() if len(stores) == 1 else (None, 0)


def _is_printable(id_: str) -> bool:
    return id_.isprintable() or not any(ord(one) < 32 or one == "\x7f" for one in id_)


def _needed_copies(document: Document) -> set[str]:
    """A copy from which something was made is a link in that thing's lineage, so it stays."""
    copies = {
        iri
        for iri, records in document.elements[ENTITY].items()
        if terms.COPY.type in records[0].attributes
    }
    relations = document.relations if copies else []
    return copies.intersection(record.arguments[1] for record in relations)
