"""Graphs to measure on, as rows for `client.record`. The first row is the root."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from provstore.client.sync_client import Client
from provstore.model.base import new_id

Row = dict[str, Any]


def source(*subject_ids: str) -> Row:
    return {
        "object_id": new_id(),
        "subject_ids": list(subject_ids or [new_id()]),
        "sensitivity": "PERSONAL",
        "purposes": ["support", "quality"],
        "allowed_sinks": ["*"],
        "retention_days": 90,
    }


def child(*parents: Row) -> Row:
    parent_ids = [parent["object_id"] for parent in parents]
    return {"object_id": new_id(), "parent_ids": parent_ids, "transform": "summarise"}


def chunks(parent: Row, count: int) -> list[Row]:
    """What one step made of one document."""
    step = {"activity_id": new_id()}
    return [child(parent) | step for _ in range(count)]


def family(*subject_ids: str) -> list[Row]:
    """One person's document and nine descendants, three deep."""
    rows = [source(*subject_ids)]
    for index in range(9):
        rows.append(child(rows[index // 2]))
    return rows


def families(envelopes: int) -> list[Row]:
    return [row for _ in range(envelopes // 10) for row in family()]


def hub(root: Row, children: int) -> Iterator[Row]:
    yield root
    yield from (child(root) for _ in range(children))


def chain(steps: int) -> list[Row]:
    rows = [source()]
    for _ in range(steps):
        rows.append(child(rows[-1]))
    return rows


def diamonds(count: int) -> list[Row]:
    rows = [source()]
    for _ in range(count):
        left, right = child(rows[-1]), child(rows[-1])
        rows += [left, right, child(left, right)]
    return rows


def as_turtle(rows: list[Row]) -> bytes:
    """The same lineage as a workflow engine writes it: steps that use and generate."""
    lines = ["@prefix prov: <http://www.w3.org/ns/prov#> . @prefix ex: <http://example.org/> ."]
    for row in rows:
        entity, step = f"ex:e{row['object_id']}", f"ex:a{row.get('activity_id', row['object_id'])}"
        lines.append(f"{entity} a prov:Entity .")
        for parent in row.get("parent_ids", ()):
            lines.append(f"{entity} prov:wasGeneratedBy {step} .")
            lines.append(f"{step} a prov:Activity ; prov:used ex:e{parent} .")
    return "\n".join(dict.fromkeys(lines)).encode()


def load(client: Client, rows: Iterable[Row]) -> None:
    remaining = iter(rows)
    while batch := list(islice(remaining, 5_000)):
        client.record(batch)
