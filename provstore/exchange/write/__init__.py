"""Writers: records in, a batch at a time, and bytes out. The same records give the same bytes."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Protocol

from provstore.exchange.records import Record
from provstore.exchange.write.provjson import ProvJson
from provstore.exchange.write.provn import ProvN
from provstore.exchange.write.provxml import ProvXml
from provstore.exchange.write.rdf import JsonLd, NTriples, TriG, Turtle
from provstore.model.exchange import Format


class Writer(Protocol):
    """No two records of one kind and bundle may share an identifier."""

    def __init__(self, prefixes: Mapping[str, str]) -> None: ...

    def start(self) -> bytes: ...

    def write(self, records: Iterable[Record]) -> bytes: ...

    def finish(self) -> Iterator[bytes]:
        """What had to wait, in a temporary file, for its place in the document."""


WRITERS: dict[Format, type[Writer]] = {
    Format.JSON: ProvJson,
    Format.TURTLE: Turtle,
    Format.TRIG: TriG,
    Format.NTRIPLES: NTriples,
    Format.JSONLD: JsonLd,
    Format.PROVN: ProvN,
    Format.XML: ProvXml,
}
