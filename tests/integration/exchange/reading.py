"""Entities and edges as the database holds them, and as other libraries read them in an export."""

from io import BytesIO

import pyoxigraph
import rdflib
from prov.model import ProvDerivation, ProvDocument, ProvEntity

from provstore.model.exchange import Format

PROV = "http://www.w3.org/ns/prov#"
ENVELOPE = "urn:provstore:term:Envelope"
_ENVELOPES = """
MATCH (e:Envelope {tenant: $tenant})
RETURN e.object_id AS id, e {
    .kind, .status, .sensitivity, .integrity, .purposes, .allowed_sinks, .subject_ids,
    .many_subjects, .mentioned_ids, .canary_ids, .stale, .transform, .source_principal,
    .source_key, .version, .depth, .expires_at,
    parents: COLLECT {
        MATCH (e)-[l:WAS_DERIVED_FROM]->(p) RETURN [p.object_id, l.anonymised] ORDER BY p.object_id
    },
    about: COLLECT { MATCH (e)-[:ABOUT|MENTIONS]->(s) RETURN s.subject_id ORDER BY s.subject_id }
} AS envelope"""


def stored_envelopes(driver, tenant):
    rows = driver.execute_query(_ENVELOPES, tenant=tenant).records
    return {row["id"]: row["envelope"] for row in rows}


def edges(envelopes):
    return {(id_, parent) for id_, one in envelopes.items() for parent, _ in one["parents"]}


def _lineage(triples):
    envelopes = {s for s, p, o in triples if p == str(rdflib.RDF.type) and o == ENVELOPE}
    derived = {(s, o) for s, p, o in triples if p == PROV + "wasDerivedFrom" and s in envelopes}
    return envelopes, derived


def by_rdflib(document, format_):
    dataset = rdflib.Dataset()
    name = {Format.NTRIPLES: "nt", Format.JSONLD: "json-ld"}.get(format_, str(format_))
    dataset.parse(data=document, format=name)
    return _lineage({(str(s), str(p), str(o)) for s, p, o, _ in dataset.quads()})


def by_oxigraph(document, format_):
    quads = pyoxigraph.parse(document, pyoxigraph.RdfFormat.from_extension(format_.extension))
    return _lineage({(s.value, p.value, o.value) for s, p, o, _ in quads})


def by_prov(document, format_):
    options = {"format": "rdf", "rdf_format": "turtle"} if format_ == "turtle" else {}
    read = ProvDocument.deserialize(BytesIO(document), **options or {"format": str(format_)})
    envelopes = {
        entity.identifier.uri
        for entity in read.get_records(ProvEntity)
        if ENVELOPE in {getattr(type_, "uri", None) for type_ in entity.get_asserted_types()}
    }
    derived = {(one.args[0].uri, one.args[1].uri) for one in read.get_records(ProvDerivation)}
    return envelopes, {edge for edge in derived if edge[0] in envelopes}
