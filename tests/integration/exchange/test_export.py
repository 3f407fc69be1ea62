import json
from datetime import UTC, datetime
from pathlib import Path

import pyshacl
import pytest
import rdflib
from prov.model import ProvDerivation, ProvDocument, ProvEntity
from rdflib.namespace import PROV, RDF

from provstore.errors import Forbidden, InvalidRequest, NotFound
from provstore.exchange.names import minted_id
from provstore.model.exchange import Format
from tests.integration.exchange import reading
from tests.integration.exchange.documents import OPEN, PERSONAL
from tests.integration.exchange.histories import SUBJECTS, History
from tests.public_prov import OfficialSchemas

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")

EXPORTS = Path(__file__).parents[3] / "exports"
PS = rdflib.Namespace("urn:provstore:term:")
DPV = rdflib.Namespace("https://w3id.org/dpv#")


@pytest.fixture(scope="module")
def history(server):
    def client_for(name, *roles):
        return server.client(name, *roles, tenant=tenant)

    tenant = f"history-{datetime.now(UTC).timestamp()}"
    made = History(3, client_for).run(30)
    made.tenant, made.graph = tenant, made.admin.export_graph()
    return made


def object_id(iri):
    return minted_id("object", str(iri)) or str(iri)


def exported(client, *objects, **scope):
    graph = client.export_graph(*objects, **scope)
    return {object_id(iri) for iri in graph.subjects(RDF.type, PS.Envelope)}


@pytest.mark.parametrize(
    ("read", "format_"),
    [
        *((reading.by_prov, name) for name in ("json", "provn", "turtle")),
        *(
            (read, name)
            for read in (reading.by_rdflib, reading.by_oxigraph)
            for name in ("turtle", "trig", "ntriples", "jsonld")
        ),
    ],
)
def test_other_libraries_find_the_stores_entities_and_edges(read, format_, history, envelopes):
    entities, edges = read(history.admin.export(format=format_), Format(format_))

    stored = envelopes(history.tenant)
    assert {object_id(iri) for iri in entities} == stored.keys()
    assert {(object_id(child), object_id(parent)) for child, parent in edges} == reading.edges(
        stored
    )


def test_prov_reads_the_xml_like_the_json(admin):
    admin.derive(admin.admit(object_id="a letter=1.", **PERSONAL), "ocr")

    as_xml, as_json = (reading.by_prov(admin.export(format=f), f) for f in ("xml", "json"))

    assert as_xml == as_json
    assert [len(found) for found in as_xml] == [2, 1]


@pytest.mark.parametrize("format_", Format)
def test_output_is_deterministic_and_free_of_raw_ids(format_, history):
    document = history.admin.export(format=format_)

    assert history.admin.export(format=format_) == document
    assert b"subj_" in document
    assert not [text for text in (*SUBJECTS, "shelf") if text.encode() in document]
    assert b"subj_" not in history.admin.export(format=format_, pseudonyms=False)


def test_exports_pass_the_official_schemas(history, public_data):
    schemas = OfficialSchemas(public_data)

    schemas.check_json(history.admin.export(format="json"))
    schemas.check_xml(history.admin.export(format="xml"))


def terms_in(graph, namespace):
    return {term for triple in graph for term in triple if str(term).startswith(str(namespace))}


def test_exports_use_only_terms_that_prov_o_defines(history, public_data):
    defined = set(rdflib.Graph().parse(public_data / "prov/_schemas/prov-o.ttl").subjects())

    assert PROV.qualifiedDerivation in terms_in(history.graph, PROV) <= defined


def test_exports_use_only_terms_that_our_ontology_defines(history):
    defined = set(rdflib.Graph().parse(EXPORTS / "ontology.ttl").subjects())

    assert PS.Verification in terms_in(history.graph, PS) <= defined


def test_exports_satisfy_the_shapes(history):
    conforms, _, text = pyshacl.validate(history.graph, shacl_graph=str(EXPORTS / "shapes.ttl"))

    assert conforms, text


def test_events_are_written_as_prov(admin, client_for):
    admin.admit(object_id="letter", **PERSONAL)
    admin.admit(object_id="register", integrity="VERIFIED", **OPEN)
    checker = client_for("checker", "verifier")
    checker.verify("letter", "register", "look-up", "confirmed", envelope_id="fact")
    admin.declassify("letter", "aggregate", True, envelope_id="count")
    (decision,) = admin.decide(
        ["letter"], "vault", "audit", subject_ids=["customer-1"], locators={"letter": "shelf/1"}
    ).decisions
    admin.decide(["register"], "judge", "marketing")
    admin.confirm_copies(decision.copy_id)
    admin.admit(object_id="new-register", **OPEN)
    admin.sweep("revoke", object_ids=["register"], replacement_id="new-register")
    admin.attest(admin.erase("customer-1"), "vault", "Deleted by hand.")
    admin.erase(object_ids=["letter"])
    graph = admin.export_graph()

    def rows(pattern):
        found = graph.query(f"SELECT ?a ?b WHERE {{ {pattern} }}", initNs=dict(graph.namespaces()))
        return sorted(tuple(str(term).rpartition(":")[2] for term in row) for row in found)

    assert rows("[] a ps:Verification; prov:qualifiedUsage [prov:entity ?a; prov:hadRole ?b]") == [
        ("object-letter", "Claim"),
        ("object-register", "Authority"),
    ]
    assert rows(
        "[] a ps:Declassification; prov:qualifiedAssociation [prov:agent ?a; prov:hadPlan ?b]"
    ) == [("agent-admin", "method-aggregate")]
    assert rows("[] a ps:Disclosure; prov:used ?a; dpv:hasRecipient ?b") == [
        ("object-letter", "sink-vault")
    ]
    assert rows("?a prov:qualifiedDerivation [a prov:Revision; prov:entity ?b]") == [
        ("object-new-register", "object-register")
    ]
    invalidated = [a for a, _ in rows("?a prov:qualifiedInvalidation [prov:activity ?b]")]
    assert invalidated == [
        f"copy-{decision.copy_id}",
        "object-count",
        "object-fact",
        "object-letter",
    ]


@pytest.fixture
def family(admin):
    admin.admit(object_id="letter", **PERSONAL)
    admin.admit(object_id="policy", **OPEN)
    admin.derive("letter", "ocr", object_id="text")
    admin.derive("letter", "scan", object_id="image")
    admin.derive(["text", "policy"], "answer", object_id="reply", run_id="run-1")
    admin.declassify("image", "aggregate", True, envelope_id="count")


@pytest.mark.usefixtures("family")
def test_scopes(admin):
    assert exported(admin, "text", direction="ancestors") == {"letter", "text"}
    assert exported(admin, "text", direction="descendants") == {"text", "reply"}
    assert exported(admin, "text") == {"letter", "text", "reply", "policy"}
    theirs = {"letter", "text", "image", "reply"}
    assert exported(admin, subject_ids=["customer-1"]) == {*theirs, "policy"}
    assert exported(admin, run_id="run-1") == {"text", "policy", "reply"}
    assert len(exported(admin)) == 6


def test_a_persons_export_brings_the_shared_documents_that_a_partner_needs(
    admin, elsewhere, envelopes
):
    admin.admit(object_id="handbook", **OPEN)
    admin.derive("handbook", "chunk", object_id="passage")
    for person in ("ann", "bob"):
        letter = admin.admit(**PERSONAL | {"subject_ids": [person]})
        admin.derive([letter, "passage"], "answer", object_id=f"reply-{person[0]}")
    others = admin.decide(["passage", "reply-b"], "model", "a", subject_ids=["bob"])
    assert others.decisions[0].allowed
    document = admin.export(subject_ids=["ann"])
    assert others.disclosure_id.encode() not in document

    partner = elsewhere()
    assert partner.import_prov(document, subject_ids=["client-1"]).envelopes_created == 4
    partner.erase("client-1")
    stored = envelopes(partner.whoami().tenant)
    left = {object_id(id_) for id_, each in stored.items() if each["status"] == "ACTIVE"}
    assert left == {"handbook", "passage"}

    admin.derive(["reply-a", "reply-b"], "merge")
    assert "reply-b" not in exported(admin, subject_ids=["ann"])


@pytest.mark.usefixtures("family")
def test_what_lies_outside_the_scope_is_named_but_not_described(admin):
    graph = admin.export_graph("text", direction="descendants")

    elided = set(graph.subjects(RDF.type, PS.Elided))
    assert {object_id(iri) for iri in elided} == {"letter", "policy"}
    assert {predicate for iri in elided for predicate in graph.predicates(iri)} == {
        RDF.type,
        rdflib.RDFS.label,
    }


@pytest.mark.usefixtures("family")
def test_changes_since_a_time(admin):
    since = admin.derive("policy", "quote", object_id="quotation").created_at
    admin.sweep("revoke", object_ids=["reply"])
    admin.decide(["image"], "trace", "audit", subject_ids=["customer-1"])

    assert exported(admin, since=since) == {"quotation", "reply", "image"}
    assert exported(admin, "policy", direction="descendants", since=since) == {"quotation", "reply"}


@pytest.mark.usefixtures("family")
def test_an_export_is_recorded_as_a_disclosure(admin, cypher, tenant):
    admin.export("text", format="turtle", recipient="the regulator")

    assert cypher(
        """MATCH (d:Disclosure {tenant: $tenant})-[:DECIDED]->(e)
        RETURN d.requested_by AS by, d.recipient AS to, d.format AS format, e.object_id AS of""",
        tenant=tenant,
    ) == [{"by": "admin", "to": "the regulator", "format": "turtle", "of": "text"}]


@pytest.mark.usefixtures("family")
def test_a_scope_that_matches_nothing_is_an_error(admin, elsewhere):
    for scope in ({"objects": "nothing"}, {"subject_ids": ["nobody"]}, {"run_id": "never"}):
        with pytest.raises(NotFound) as refusal:
            admin.export(**scope)
        assert "nobody" not in str(refusal.value)
    with pytest.raises(NotFound):
        elsewhere().export("letter")
    with pytest.raises(InvalidRequest, match="empty"):
        admin.export([])


def test_only_the_privacy_role_exports(client_for):
    with pytest.raises(Forbidden):
        client_for("app", "writer").export()
    assert json.loads(client_for("officer", "privacy").export())["entity"] == {}


def test_an_export_longer_than_a_page_is_whole(admin):
    source = admin.admit(**OPEN)
    admin.derive_many(source, "chunk", 2_100)

    for scope in (None, source):
        document = json.loads(admin.export(scope))
        assert (len(document["entity"]), len(document["wasDerivedFrom"])) == (2_101, 2_100)


@pytest.mark.usefixtures("family")
def test_python_users_get_a_document_or_a_graph(admin):
    document = admin.export_document("text", direction="ancestors")
    graph = admin.export_graph("letter", direction="ancestors")

    assert len([*document.get_records(ProvEntity)]) == 2
    assert (None, RDF.type, DPV.PersonalData) in graph


def test_the_usual_queries_find_times_revisions_labels_and_recipients(admin):
    old = admin.admit(object_id="old letter", **OPEN)
    admin.decide([old], "model", "audit")
    admin.derive(old, "correct", object_id="new")
    admin.sweep("revoke", object_ids=[old], replacement_id="new")
    admin.erase(object_ids=[admin.admit(object_id="gone", **OPEN)])
    graph = admin.export_graph()

    def rows(pattern):
        found = graph.query(f"SELECT ?a ?b {{ {pattern} }}", initNs=dict(graph.namespaces()))
        return {a.toPython(): b.toPython() for a, b in found}

    assert rows("[] rdfs:label ?a; prov:generatedAtTime ?b")["old letter"] == old.created_at
    assert rows("[] rdfs:label ?a; prov:invalidatedAtTime ?b").keys() == {"gone"}
    assert rows("[] rdfs:label ?a; prov:wasRevisionOf/rdfs:label ?b") == {"new": "old letter"}
    assert rows("[] dpv:hasRecipient [ps:operator ?a; ps:region ?b]") == {"Example Models": "EU"}


def test_prov_reads_a_derivation_once_from_rdf(admin):
    admin.derive(admin.admit(**OPEN), "ocr")

    turtle = admin.export(format="turtle").decode()

    read = ProvDocument.deserialize(content=turtle, format="rdf", rdf_format="turtle")
    assert len([*read.get_records(ProvDerivation)]) == 1
