"""PROV export and import through the client, database time included, beside the `prov` library."""

import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

from prov.constants import XSD_DATETIME
from prov.model import Literal, Namespace, ProvDocument

from benchmarks import shapes
from benchmarks.harness import Bench, Comparison, seconds
from provstore.client.blocking import Client
from provstore.exchange.notes import Notes
from provstore.exchange.read import read
from provstore.exchange.read.source import Source
from provstore.exchange.records import KINDS, REFERENCE, Record
from provstore.exchange.write.spelling import Memo, split
from provstore.model.exchange import Format

LABELS: dict[str, Any] = {
    key: value for key, value in shapes.source("customer-1").items() if key != "object_id"
}
PROV_OPTIONS: dict[Format, dict[str, str]] = {
    Format.JSON: {"format": "json"},
    Format.TURTLE: {"format": "rdf", "rdf_format": "turtle"},
}
# `prov` needs gigabytes beyond this, so it is timed on this many and its time scaled up linearly.
MOST_FOR_PROV = 20_000


def run(bench: Bench) -> Iterator[Comparison]:
    list(_at(bench, bench.sized(20, 2_000, 2_000)))  # Only warms up.
    for count in bench.sized([100], [20_000], [20_000, 200_000]):
        yield from _at(bench, count)


def _at(bench: Bench, count: int) -> Iterator[Comparison]:
    rows = [row for _ in range(count // 10) for row in shapes.family()]
    client = sample = bench.client()
    deriving = seconds(lambda: shapes.load(client, rows))
    scale, scaled = max(count / MOST_FOR_PROV, 1), ", scaled up" * (count > MOST_FOR_PROV)
    if scaled:
        shapes.load(sample := bench.client(), rows[:MOST_FOR_PROV])
    records = list(read(Source(sample.export(), Notes()), Format.JSON))
    for format_, at_most in ((Format.JSON, 1 / 2), (Format.TURTLE, 1 / 5)):
        work = f"Export {count:,} envelopes as {format_}"
        ours, before, peak = _export(bench, client, format_)
        theirs = _prov_writes(records, format_) * scale
        yield Comparison(work, ours, f"`prov` building and writing it{scaled}", theirs, at_most)
        yield Comparison(f"{work}: the API's peak memory", peak, "before it", before, unit="MB")

    work, turtle = f"Import {count:,} foreign entities from Turtle", _foreign(rows)
    ours = seconds(lambda: bench.client().import_prov(turtle, format="turtle", **LABELS))
    yield Comparison(work, ours, "deriving them in batches", deriving, 2)
    part = BytesIO(_foreign(rows[:MOST_FOR_PROV]))
    parsing = seconds(lambda: ProvDocument.deserialize(part, **PROV_OPTIONS[Format.TURTLE]))
    yield Comparison(work, ours, f"`prov` parsing it{scaled}", parsing * scale, 1)
    if not scaled:  # A larger export is past the size that one import takes.
        own = client.export()
        ours = seconds(lambda: bench.client().import_prov(own))
        work = f"Import our own export of {count:,} envelopes"
        yield Comparison(work, ours, "deriving them in batches", deriving, 2)


def _export(bench: Bench, client: Client, format_: Format) -> tuple[float, float, float]:
    """The time, and the server's megabytes before it and at their peak, as Linux counts them."""
    process = Path(f"/proc/{bench.store.pid}")

    def peak() -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", (process / "status").read_text())[0]) / 1000

    (process / "clear_refs").write_text("5")  # Starts the peak afresh.
    before = peak()
    time = seconds(lambda: client.export_to(bench.folder / "export", format=format_))
    return time, before, peak()


def _prov_writes(records: list[Record], format_: Format) -> float:
    """Names and values are made ready beforehand, so only the library's own work is timed."""
    document, namespaces = ProvDocument(), {}

    def qualified(iri: str) -> Any:
        uri, local = split(iri)
        if uri not in namespaces:
            namespaces[uri] = document.add_namespace(Namespace(f"n{len(namespaces)}", uri))
        return namespaces[uri][local]

    names = Memo(qualified)

    def value(text: str, datatype: str) -> Any:
        if datatype == REFERENCE:
            return names[text]
        return Literal(text, XSD_DATETIME) if datatype == XSD_DATETIME.uri else text

    calls = [
        (
            document.valid_qualified_name(f"prov:{KINDS[kind].prov_class}"),
            iri and names[iri],
            [
                (
                    document.valid_qualified_name(f"prov:{name}"),
                    one if what == "time" else names[one],
                )
                for (name, what), one in zip(KINDS[kind].arguments.items(), arguments, strict=True)
                if one
            ],
            [(names[name], value(text, datatype)) for name, text, datatype in attributes],
        )
        for kind, iri, arguments, attributes, _ in records
    ]

    def build_and_write() -> None:
        for call in calls:
            document.new_record(*call)
        document.serialize(BytesIO(), **PROV_OPTIONS[format_])

    return seconds(build_and_write)


def _foreign(rows: list[shapes.Row]) -> bytes:
    """The same lineage as a workflow engine writes it: steps that use and generate."""
    lines = ["@prefix prov: <http://www.w3.org/ns/prov#> . @prefix ex: <http://example.org/> ."]
    for row in rows:
        entity, step = f"ex:e{row['object_id']}", f"ex:a{row['object_id']}"
        lines.append(f"{entity} a prov:Entity .")
        for parent in row.get("parent_ids", ()):
            lines.append(f"{entity} prov:wasGeneratedBy {step} .")
            lines.append(f"{step} a prov:Activity ; prov:used ex:e{parent} .")
    return "\n".join(lines).encode()
