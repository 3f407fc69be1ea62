"""Turtle, TriG and N-Triples, and any RDF once parsed: quads in, each subject's properties out."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from pyoxigraph import BlankNode, DefaultGraph, Literal, NamedNode, RdfFormat, parse

from provstore.exchange.read.provo import Graph, records
from provstore.exchange.read.source import NESTING, Source, broken, check_nesting, literal
from provstore.exchange.records import REFERENCE, TEXT, Record
from provstore.exchange.vocabulary import ASSUMED_PREFIXES, XSD

# On one line, so that errors keep their line numbers. The document's own declarations win.
_PREAMBLE = "".join(f"@prefix {name}: <{iri}> . " for name, iri in ASSUMED_PREFIXES.items())
_XSD_WITHOUT_HASH = re.compile(f"^{re.escape(XSD[:-1])}(?=[a-zA-Z])")
_BRACKETS = re.compile(
    r"""(?: [^"'<>\#\\\[\](){}]++ | \\.? | \#[^\r\n]*+ | <(?!<)[^>]*+>? | >(?!>)
          | \"\"\"(?:[^"\\]++|\\.|"(?!""))*+(?:\"\"\")? | "(?:[^"\\]++|\\.)*+"?
          | '''(?:[^'\\]++|\\.|'(?!''))*+(?:''')? | '(?:[^'\\]++|\\.)*+'? )*+
        (?: ([\[({]|<<) | ([\])}]|>>) | \Z )""",
    re.VERBOSE | re.DOTALL,
)


def read_text(source: Source) -> Iterator[Record]:
    """TriG's grammar includes the other two."""
    text = source.text()
    if sum(map(text.count, ("[", "(", "{", "<<"))) > NESTING:
        check_nesting(text, _BRACKETS)
    return read(source, _PREAMBLE + text, RdfFormat.TRIG)


def read(source: Source, text: str | bytes, format_: RdfFormat) -> Iterator[Record]:
    parser = parse(text, format_, base_iri=source.base, lenient=True)
    try:
        graphs = _grouped(_Names(source, text if isinstance(text, str) else ""), parser)
    except SyntaxError as error:
        # JSON-LD has been rewritten by now, so its line numbers would mislead.
        line = error.lineno if format_ == RdfFormat.TRIG else None
        raise broken(line, re.sub(r"^Parser error [^:]*: ", "", error.msg)[:500]) from None
    source.prefixes.update(parser.prefixes)
    for bundle, graph in graphs.items():
        yield from records(source, graph, bundle)


class _Names(dict[Any, str]):
    """Each node's IRI. Blank nodes are numbered as they come: the parser's own ids are random."""

    def __init__(self, source: Source, text: str) -> None:
        self.source = source
        self.text = text
        self.blanks = 0

    def __missing__(self, node: Any) -> str:
        if isinstance(node, NamedNode):
            if "\n" in node.value:
                self.check_closed(node.value)
            name = self.source.iri(_XSD_WITHOUT_HASH.sub(XSD, node.value))
        else:
            self.blanks += 1
            name = f"{self.source.base}blank/{self.blanks}"
        self[node] = name
        return name

    def check_closed(self, iri: str) -> None:
        """Lenient about spaces, the parser also reads past a missing `>` into later statements."""
        overrun = iri[iri.index("\n") :]
        if "<" in overrun and self.text:
            at = self.text.find(overrun)
            line = self.text.count("\n", 0, at) + 1 if at >= 0 else None
            raise broken(line, "an IRI lacks its closing `>`")


def _grouped(names: _Names, quads: Any) -> dict[str | None, Graph]:
    graphs: defaultdict[str | None, Graph] = defaultdict(lambda: defaultdict(list))
    for subject, predicate, value, graph in quads:
        if type(value) is Literal:
            found = literal(names[predicate], value.value, names[value.datatype], value.language)
        elif type(value) is NamedNode or type(value) is BlankNode:
            found = names[predicate], names[value], REFERENCE
        else:
            found = names[predicate], str(value), TEXT
        graphs[None if type(graph) is DefaultGraph else names[graph]][names[subject]].append(found)
    return graphs
