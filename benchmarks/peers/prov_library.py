"""The `prov` library, given the same documents. It stores nothing and checks no label."""

from io import BytesIO

from prov.model import ProvDocument
from serving import serve

OPTIONS = {"json": {"format": "json"}, "turtle": {"format": "rdf", "rdf_format": "turtle"}}
statements = []


def prepare(path):
    """Makes names and values ready, so that `write` is the library's own work alone."""
    statements[:] = [
        (record.get_type(), record.identifier, record.formal_attributes, record.extra_attributes)
        for record in ProvDocument.deserialize(path).get_records()
    ]


def write(format):
    document = ProvDocument()
    for statement in statements:
        document.new_record(*statement)
    document.serialize(BytesIO(), **OPTIONS[format])


def parse(path):
    ProvDocument.deserialize(path, **OPTIONS["turtle"])


serve(prepare, write, parse)
