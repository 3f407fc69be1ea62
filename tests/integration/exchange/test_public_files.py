"""Files that real tools wrote, and the examples of the specifications."""

import pytest

from provstore.errors import InvalidDocument
from provstore.exchange.document import parse
from provstore.exchange.records import ELEMENTS
from provstore.model.exchange import Format
from tests.integration.exchange.documents import OPEN
from tests.integration.exchange.reading import edges
from tests.public_prov import SAME_DOCUMENT, OfficialSchemas, counted_files


def stated_pairs(document):
    """The (child, parent) pairs from derivations, and from being made by what used the parent."""
    ends = {
        kind: {r.arguments[:2] for r in document.relations if r.kind == kind}
        for kind in ("wasDerivedFrom", "wasGeneratedBy", "used")
    }
    made, used = ends["wasGeneratedBy"], ends["used"]
    return ends["wasDerivedFrom"] | {(e, i) for e, step in made for by, i in used if by == step}


def facts(document):
    """Each identifier, type, role, time, agent and bundle, taken out of its record."""
    described = [r for kind in ELEMENTS for rs in document.elements[kind].values() for r in rs]
    return {
        (
            record.kind,
            record.bundle,
            *(record.arguments[:1] if record.kind not in ELEMENTS else ()),
            detail,
        )
        for record in (*described, *document.relations)
        for detail in (
            record.id,
            *(pair for pair in enumerate(record.arguments) if pair[1]),
            *((record.id, attribute) for attribute in record.attributes),
        )
        if detail
    }


def test_every_file_imports_and_comes_out_again(public_data, elsewhere, envelopes):
    schemas = OfficialSchemas(public_data)
    for path, counted in counted_files(public_data):
        client, document = elsewhere(), parse(path.read_bytes(), Format.of_file(path))

        client.import_prov(path, **OPEN)

        stored, pairs = envelopes(client.whoami().tenant), stated_pairs(document)
        direct = edges(stored)
        joined = {
            (c, p)
            for c, j in direct
            if stored[j]["kind"] == "junction"
            for k, p in direct
            if k == j
        }
        assert len(pairs) >= int(counted["dependency_edges"] or 1), path.name
        assert pairs <= direct | joined, path.name
        as_json, as_xml = client.export(), client.export(format="xml")
        schemas.check_json(as_json)
        schemas.check_xml(as_xml)
        if "FAIL" not in path.name and "scruffy" not in path.name:  # These misuse identifiers.
            assert facts(document) - facts(parse(as_json, Format.JSON)) == set(), path.name


def test_a_file_with_a_cycle_is_refused_with_the_cycle(public_data, admin, whole_graph):
    for path, _ in counted_files(public_data, cyclic=True):
        with pytest.raises(InvalidDocument, match=r"cycle.*: (\S+) -> (.* -> )?\1\."):
            admin.import_prov(path, **OPEN)

    assert whole_graph() == {}


@pytest.mark.parametrize("pattern", SAME_DOCUMENT)
def test_one_document_gives_one_graph_in_any_format(pattern, public_data, elsewhere, envelopes):
    graphs = []
    for path in (public_data / "prov").glob(pattern):
        client = elsewhere()
        client.import_prov(path, **OPEN)
        graphs.append(envelopes(client.whoami().tenant))

    assert len(graphs) > 1
    assert all(graph == graphs[0] for graph in graphs)
