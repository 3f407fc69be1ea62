"""A receiver's check, with nothing of ours but the shapes."""

from pathlib import Path

import pyshacl
import pytest
from rdflib import Graph, Literal, Namespace
from rdflib.namespace import SH

SHAPES = Graph().parse(Path(__file__).parents[3] / "exports/shapes.ttl")
PS, EX = Namespace("urn:provstore:term:"), Namespace("http://example.org/")
LABELS = """a ps:Envelope ; ps:status "ACTIVE" ; ps:sensitivity "PERSONAL" ; ps:purpose "a" ;
    ps:integrity "UNTRUSTED" ; ps:allowedSink "b" ; ps:subject "s" ; ps:canary "c" ; ps:stale true ;
    ps:expiresAt "8000-01-01T00:00:00Z"^^<http://www.w3.org/2001/XMLSchema#dateTime>"""
FAMILY = f"""@prefix ps: <{PS}> . <{EX.parent}> {LABELS} .
    <{EX.child}> {LABELS} ; <http://www.w3.org/ns/prov#wasDerivedFrom> <{EX.parent}> ."""


def findings(graph):
    _, report, _ = pyshacl.validate(graph, shacl_graph=SHAPES)
    return [str(message) for message in report.objects(None, SH.resultMessage)]


def test_equal_labels_pass():
    assert findings(Graph().parse(data=FAMILY)) == []


@pytest.mark.parametrize(
    ("node", "term", "value", "label"),
    [
        ("child", "sensitivity", "INTERNAL", "sensitivity"),
        ("child", "integrity", "ASSERTED", "integrity"),
        ("child", "purpose", "*", "purpose"),
        ("child", "allowedSink", "other", "allowed sink"),
        ("child", "expiresAt", None, "expiry"),
        ("child", "subject", None, "subject"),
        ("child", "canary", None, "canary"),
        ("child", "stale", None, "staleness"),
        ("parent", "status", "REVOKED", "status"),
    ],
)
def test_a_planted_breach_fails(node, term, value, label):
    graph = Graph().parse(data=FAMILY)
    graph.remove((EX[node], PS[term], None))
    if value:
        graph.add((EX[node], PS[term], Literal(value)))

    assert findings(graph) == [f"Its {label} does not follow from its parent {EX.parent}."]
