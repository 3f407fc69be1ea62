"""Ways in which particular tools write PROV, each in a document of a few lines."""

import json

import pytest

from provstore.errors import InvalidDocument
from provstore.exchange.document import parse
from provstore.model.exchange import Format
from tests.unit.exchange.test_reading import EX, PROV, ends, noted, read

PROV_JSONLD = "https://openprovenance.org/prov-jsonld/context.jsonld"
DERIVATION = {("wasDerivedFrom", "b", "a")}
STEP = {("used", "s", "a"), ("wasGeneratedBy", "b", "s")}


def read_tree(tree):
    return parse(json.dumps(tree).encode(), Format.JSONLD)


def attributes(document, name):
    (record,) = document.elements["entity"][EX + name]
    return {(text, datatype) for _, text, datatype in record.attributes}


def test_xml_members_inside_a_further_element():
    members = '<prov:entity prov:ref="ex:a"/><prov:entity prov:ref="ex:b"/>'
    body = f'<prov:collection prov:ref="ex:c"/><prov:entity>\n{members}</prov:entity>'

    document = read("xml", f"<prov:hadMember>{body}</prov:hadMember>")

    assert ends(document) == {("hadMember", "c", "a"), ("hadMember", "c", "b")}


def test_an_xml_bundle_of_nothing_but_unnamed_relations():
    document = read(
        "xml",
        '<prov:bundle prov:id="ex:run"><prov:wasDerivedFrom><prov:generatedEntity prov:ref="ex:b"/>'
        '<prov:usedEntity prov:ref="ex:a"/></prov:wasDerivedFrom></prov:bundle>',
    )

    assert ends(document) == DERIVATION
    assert document.bundles == {EX + "run"}


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ('"hi"@en %% xsd:string', ("hi", "@en")),
        (f'"3" %% <{EX}size>', ("3", EX + "size")),
        (r'"C:\data\\x\ty"', ("C:\\data\\x\ty", "")),
    ],
)
def test_provn_literals(value, expected):
    assert attributes(read("provn", f"entity(ex:a, [prov:type={value}])"), "a") == {expected}


@pytest.mark.parametrize(
    "text",
    [
        f"prefix ex <{EX}>\nwasDerivedFrom(ex:b, ex:a)\n",
        f"document prefix ex: <{EX}> wasDerivedFrom(ex:b, ex:a) endDocument",
        f"document\rdefault <{EX}>\r// old line ends\rwasDerivedFrom(b, a)\rendDocument",
        f"document default <{EX}> wasDerivedFrom(b, a, -, -, -, -) endDocument",
    ],
)
def test_loose_provn(text):
    assert ends(parse(text.encode(), Format.PROVN)) == DERIVATION


@pytest.mark.parametrize("text", ["document\nentity(a)", "entity(a)\nendDocument"])
def test_half_a_provn_document_is_refused(text):
    with pytest.raises(InvalidDocument, match=r"^Line 2: "):
        parse(text.encode(), Format.PROVN)


def test_provn_names_taken_from_file_and_column_names():
    document = read("provn", 'used(ex:s, ex:scan (1).pdf, -, [ex:size (kB)="3"])')

    assert ends(document) == {("used", "s", "scan%20(1).pdf")}
    assert document.notes.dropped_attributes == {EX + "size%20(kB)": 1}


@pytest.mark.parametrize(
    ("format_", "body", "cause"),
    [
        ("provn", "entity(-)", "identifier"),
        ("provn", "used(ex:s, ex:a(, -)", r"expected `\)`"),
        ("xml", "<prov:entity/>", "prov:id"),
        ("xml", "<depth></prov:entity>", "not XML"),
        ("turtle", f"ex:b prov:used <{EX}a .\nex:c prov:used <{EX}d> .", "closing `>`"),
    ],
)
def test_broken_statements_are_refused_with_line_and_cause(format_, body, cause):
    with pytest.raises(InvalidDocument, match=f"^Line 3: .*{cause}"):
        read(format_, body)


@pytest.mark.parametrize(
    "body",
    [
        "@prefix wf: <http://purl.org/wf4ever/wfprov#> . "
        "ex:s wf:usedInput ex:a . ex:b wf:wasOutputFrom ex:s .",
        "ex:s ex:scanned ex:a ; ex:wrote ex:b . ex:wrote rdfs:subPropertyOf prov:generated . "
        "ex:scanned rdfs:subPropertyOf ex:read . "
        "ex:read rdfs:subPropertyOf prov:used, ex:scanned .",
        "ex:s prov:used ex:a ; prov:generated ex:b . "
        "prov:used rdfs:subPropertyOf prov:wasInfluencedBy .",
        f'ex:s prov:used "ex:a" ; prov:generated "{EX}b" .',
    ],
)
def test_subproperties_and_references_given_as_text(body):
    assert ends(read("turtle", body)) == STEP


@pytest.mark.parametrize("body", ['ex:s prov:generated "b" .', "ex:d prov:hadDictionaryMember []."])
def test_an_rdf_relation_that_leads_nowhere_is_reported(body):
    assert "missing-end" in noted(read("turtle", body))


@pytest.mark.parametrize(
    ("context", "prefix", "namespace"),
    [
        ({"run": EX + "run_"}, "run:", "run_"),
        ({"entity": EX}, "entity:", ""),
        ({"@base": EX + "run#"}, "", "run#"),
    ],
)
def test_prov_jsonld_takes_any_prefix(context, prefix, namespace):
    usage = {"@type": "Usage", "activity": prefix + "s", "entity": [prefix + "a"]}
    graph = [usage, {"@type": "Entity", "@id": prefix + "a"}]

    document = read_tree({"@context": [context, PROV_JSONLD], "@graph": graph})

    assert ends(document) == {("used", namespace + "s", namespace + "a")}
    assert [*document.elements["entity"]] == [EX + namespace + "a"]


@pytest.mark.parametrize("address", [PROV_JSONLD, "https://openprovenance.org/ns/openprov.jsonld"])
def test_prov_jsonld_with_prefixed_classes(address):
    graph = [
        {"@type": "prov:Entity", "@id": "ex:a", "prov:type": ["ex:Scan"]},
        {"@type": "prov:Derivation", "generatedEntity": "ex:b", "usedEntity": "ex:a"},
    ]

    document = read_tree({"@context": [{"ex": EX}, address], "@graph": graph})

    assert ends(document) == DERIVATION
    assert attributes(document, "a") == {(EX + "Scan", "<>")}


def test_an_insertion_in_prov_jsonld():
    document = read(
        "jsonld",
        '{"@type": "DerivedByInsertionFrom", "newDictionary": "ex:b", "oldDictionary": "ex:a",'
        '"keyEntityPair": [{"key": "k", "entity": "ex:m"}], "id": null}',
    )

    assert ends(document) == {*DERIVATION, ("hadMember", "b", "m")}


def test_an_inverse_under_a_context_that_is_not_fetched():
    graph = [{"@id": EX + "a", "wasUsedBy": EX + "s"}, {"@id": EX + "s", "generated": EX + "b"}]

    assert ends(read_tree({"@context": EX + "context", "@graph": graph})) == STEP


def test_nodes_listed_by_type_keep_their_types():
    records = {"@id": "@graph", "@container": "@type"}
    context = {"@version": 1.1, "Map": EX + "Map", "records": records}
    by_type = {
        "Map": {"@id": EX + "a"},
        PROV + "Activity": [{"@id": EX + "s", "prov:used": {"@id": EX + "a"}}],
    }

    document = read_tree({"@context": context, "records": by_type})

    assert attributes(document, "a") == {(EX + "Map", "<>")}
    assert not document.notes.dropped_attributes


def test_prov_json_as_provtoolbox_writes_it():
    document = read(
        "json",
        r'"bundle": {"ex:run": {"@id": "ex:run", "entity": {"ex:c": [], "ex:k\\=1": {}},'
        r'"qualifiedHadMember": {"ex:m": {"collection": "ex:c", "entity": ["ex:k\\=1"]}}}}',
    )

    assert ends(document) == {("hadMember", "c", "k=1")}
    assert not noted(document)
