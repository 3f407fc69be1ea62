"""The neutral form of a PROV statement, which every reader gives and every writer takes."""

from typing import NamedTuple, TypeAlias

from provstore.exchange.vocabulary import PROV

# (name, text, datatype). The datatype is an IRI, TEXT, REFERENCE, or "@" and a language.
Attribute: TypeAlias = tuple[str, str, str]
TEXT = ""
REFERENCE = "<>"


class Record(NamedTuple):
    """`kind` is PROV-N's keyword and `arguments` are in its order. Every name is a full IRI."""

    kind: str
    id: str | None
    arguments: tuple[str | None, ...] = ()
    attributes: tuple[Attribute, ...] = ()
    bundle: str | None = None

    @property
    def is_plain(self) -> bool:
        """Whether it is a relation that says no more than which two things it joins."""
        return not (self.id or self.attributes or any(self.arguments[2:])) and all(
            self.arguments[:2]
        )


ENTITY, ACTIVITY, AGENT = ELEMENTS = ("entity", "activity", "agent")
# In RDF, something with properties but no PROV class. Its place in a relation may give it one.
UNTYPED = "untyped"
TIME, OTHER = "time", "other"


class Kind(NamedTuple):
    """A kind of statement. `arguments` maps each one's name to what stands there."""

    prov_class: str
    arguments: dict[str, str]
    required: int = 2


KINDS = {
    ENTITY: Kind("Entity", {}, 0),
    ACTIVITY: Kind("Activity", {"startTime": TIME, "endTime": TIME}, 0),
    AGENT: Kind("Agent", {}, 0),
    "wasGeneratedBy": Kind("Generation", {"entity": ENTITY, "activity": ACTIVITY, "time": TIME}, 1),
    "used": Kind("Usage", {"activity": ACTIVITY, "entity": ENTITY, "time": TIME}),
    "wasInformedBy": Kind("Communication", {"informed": ACTIVITY, "informant": ACTIVITY}),
    "wasStartedBy": Kind(
        "Start", {"activity": ACTIVITY, "trigger": ENTITY, "starter": ACTIVITY, "time": TIME}, 1
    ),
    "wasEndedBy": Kind(
        "End", {"activity": ACTIVITY, "trigger": ENTITY, "ender": ACTIVITY, "time": TIME}, 1
    ),
    "wasInvalidatedBy": Kind(
        "Invalidation", {"entity": ENTITY, "activity": ACTIVITY, "time": TIME}, 1
    ),
    "wasDerivedFrom": Kind(
        "Derivation",
        {
            "generatedEntity": ENTITY,
            "usedEntity": ENTITY,
            "activity": ACTIVITY,
            "generation": OTHER,
            "usage": OTHER,
        },
    ),
    "wasAttributedTo": Kind("Attribution", {"entity": ENTITY, "agent": AGENT}),
    "wasAssociatedWith": Kind(
        "Association", {"activity": ACTIVITY, "agent": AGENT, "plan": ENTITY}, 1
    ),
    "actedOnBehalfOf": Kind(
        "Delegation", {"delegate": AGENT, "responsible": AGENT, "activity": ACTIVITY}
    ),
    "wasInfluencedBy": Kind("Influence", {"influencee": OTHER, "influencer": OTHER}),
    "specializationOf": Kind("Specialization", {"specificEntity": ENTITY, "generalEntity": ENTITY}),
    "alternateOf": Kind("Alternate", {"alternate1": ENTITY, "alternate2": ENTITY}),
    "hadMember": Kind("Membership", {"collection": ENTITY, "entity": ENTITY}),
}
# PROV gives these neither a name nor attributes.
UNQUALIFIED = frozenset({"specializationOf", "alternateOf", "hadMember"})

# Keywords that stand for a kind with a type.
SUBTYPES = {
    "wasRevisionOf": ("wasDerivedFrom", PROV + "Revision"),
    "wasQuotedFrom": ("wasDerivedFrom", PROV + "Quotation"),
    "hadPrimarySource": ("wasDerivedFrom", PROV + "PrimarySource"),
    "derivedByInsertionFrom": ("wasDerivedFrom", PROV + "Insertion"),
    "derivedByRemovalFrom": ("wasDerivedFrom", PROV + "Removal"),
    "person": (AGENT, PROV + "Person"),
    "organization": (AGENT, PROV + "Organization"),
    "softwareAgent": (AGENT, PROV + "SoftwareAgent"),
    "bundle": (ENTITY, PROV + "Bundle"),
    "plan": (ENTITY, PROV + "Plan"),
    "collection": (ENTITY, PROV + "Collection"),
    "emptyCollection": (ENTITY, PROV + "EmptyCollection"),
    "dictionary": (ENTITY, PROV + "Dictionary"),
    "emptyDictionary": (ENTITY, PROV + "EmptyDictionary"),
}

_BLANKS = {name: (None,) * len(kind.arguments) for name, kind in KINDS.items()}


def relation(kind: str, first: str, second: str | None, bundle: str | None = None) -> Record:
    """A relation between two things, its other arguments left empty."""
    return Record(kind, None, (first, second, *_BLANKS[kind][2:]), (), bundle)


def element(kind: str, iri: str, attributes: tuple[Attribute, ...] = ()) -> Record:
    return Record(kind, iri, _BLANKS[kind], attributes)
