"""The namespaces, and the terms that several modules share."""

PROV = "http://www.w3.org/ns/prov#"
XSD = "http://www.w3.org/2001/XMLSchema#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
DPV = "https://w3id.org/dpv#"
PS = "urn:provstore:term:"

# Relations that an export names itself: those that restate an edge of the graph, and imported
# ones that came without a name.
EDGE = "urn:provstore:edge:"
RELATION = "urn:provstore:relation:"

WRITTEN_PREFIXES = {"prov": PROV, "xsd": XSD, "rdfs": RDFS, "dpv": DPV, "ps": PS}
# Real files use these without declaring them.
ASSUMED_PREFIXES = WRITTEN_PREFIXES | {"rdf": RDF, "owl": "http://www.w3.org/2002/07/owl#"}

TYPE = PROV + "type"
ROLE = PROV + "role"
# PROV-O allows a role on any relation, PROV-DM on only some; the rest take this instead.
OTHER_ROLE = PS + "role"
LABEL = PROV + "label"
LOCATION = PROV + "location"
VALUE = PROV + "value"
DATE_TIME = XSD + "dateTime"
BOOLEAN = XSD + "boolean"
