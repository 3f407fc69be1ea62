"""How PROV-O spells each kind of record, for the RDF reader and writers alike."""

from provstore.exchange.records import KINDS, UNQUALIFIED
from provstore.exchange.vocabulary import LABEL, LOCATION, PROV, PS, RDF, RDFS, ROLE, TYPE

RDF_TYPE = RDF + "type"
PROVEXT = "https://openprovenance.org/ns/provext#"
# Turtle and N-Triples have no graphs, so there a statement names its bundle.
IN_BUNDLE = PS + "inBundle"

PROPERTY_OF_ATTRIBUTE = {
    TYPE: RDF_TYPE,
    LABEL: RDFS + "label",
    ROLE: PROV + "hadRole",
    LOCATION: PROV + "atLocation",
}
ACTIVITY_TIMES = (PROV + "startedAtTime", PROV + "endedAtTime")

# The properties of a qualified relation's node, for its arguments from the second on.
QUALIFIED_ARGUMENTS = {
    kind: tuple(PROV + name for name in names.split())
    for kind, names in {
        "wasGeneratedBy": "activity atTime",
        "used": "entity atTime",
        "wasInformedBy": "activity",
        "wasStartedBy": "entity hadActivity atTime",
        "wasEndedBy": "entity hadActivity atTime",
        "wasInvalidatedBy": "activity atTime",
        "wasDerivedFrom": "entity hadActivity hadGeneration hadUsage",
        "wasAttributedTo": "agent",
        "wasAssociatedWith": "agent hadPlan",
        "actedOnBehalfOf": "agent hadActivity",
        "wasInfluencedBy": "influencer",
    }.items()
} | {
    # PROV-JSONLD qualifies the three relations that PROV-O leaves plain.
    "specializationOf": (PROVEXT + "generalEntity",),
    "hadMember": (PROVEXT + "member",),
    "alternateOf": (PROVEXT + "alternate",),
}
_NAMESPACES = {kind: PROVEXT if kind in UNQUALIFIED else PROV for kind in KINDS}
CLASSES = {name: _NAMESPACES[name] + kind.prov_class for name, kind in KINDS.items()}
QUALIFIERS = {
    kind: f"{_NAMESPACES[kind]}qualified{KINDS[kind].prov_class}" for kind in QUALIFIED_ARGUMENTS
}
