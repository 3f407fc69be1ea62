"""Imported statements that the graph's edges cannot hold, as text in a node's `statements`."""

import orjson

from provstore.exchange.records import Record


def packed(record: Record) -> str:
    return orjson.dumps(tuple(record)).decode()


def unpacked(text: str) -> Record:
    kind, iri, arguments, attributes, bundle = orjson.loads(text)
    return Record(kind, iri, tuple(arguments), tuple(map(tuple, attributes)), bundle)
