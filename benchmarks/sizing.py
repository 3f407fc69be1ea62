"""Disk space for an envelope and for a decision: `python -m benchmarks.sizing [FAMILIES]`.

It stands apart from the timed benchmarks because Neo4j must be stopped for its files to be whole.
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import provstore
from provstore.model.base import new_id
from provstore.model.batches import batches

POLICY = """[sinks.index]
purposes = ["support"]
maximum_sensitivity = "PERSONAL"
minimum_integrity = "UNTRUSTED"
payload = "full"
"""
LABELS = {"sensitivity": "PERSONAL", "purposes": ["support"], "allowed_sinks": ["index"]}


def family(number: int) -> list[dict[str, Any]]:
    """A source about a subject of its own, and nine steps with one parent each."""
    ids = [new_id() for _ in range(10)]
    source = {"object_id": ids[0], "subject_ids": [f"customer-{number}"], "retention_days": 90}
    steps = [{"object_id": id_, "parent_ids": ids[:1], "transform": "chunk"} for id_ in ids[1:]]
    return [source | LABELS, *steps]


def size_after(folder: Path, work: Callable[[provstore.Client], object]) -> int:
    with provstore.local(folder / "policy.toml", folder) as store:
        work(store)
    files = (folder / "neo4j" / "data" / "databases" / "neo4j").rglob("*")
    return sum(path.stat().st_size for path in files)


def main(families: int) -> None:
    rows = [row for number in range(families) for row in family(number)]

    def record(store: provstore.Client) -> None:
        for batch in batches(rows, 1_000):
            store.record(batch)

    def copy(store: provstore.Client) -> None:
        for batch in batches(rows, 1_000):
            locators = {row["object_id"]: f"points/{row['object_id']}" for row in batch}
            scope = [subject for row in batch for subject in row.get("subject_ids", [])]
            reply = store.decide([*locators], "index", "support", scope, locators=locators)
            store.confirm_copies([decision.copy_id for decision in reply.decisions])

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "policy.toml").write_text(POLICY)
        empty, recorded, copied = (size_after(Path(folder), work) for work in (id, record, copy))
    print(f"An envelope, with its activity, edges and indexes: {(recorded - empty) // len(rows)} B")
    print(f"A decision on one, with a confirmed copy: {(copied - recorded) // len(rows)} B")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5_000)
