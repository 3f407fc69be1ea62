"""Reads what `envelopes/record` says of each group as an envelope, skip or error for each row."""

from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from provstore.errors import ProvstoreError
from provstore.model.labels import ANY, PERMISSIONS
from provstore.server.graph import views
from provstore.server.graph.connection import Row
from provstore.server.service import refusals
from provstore.server.service.envelopes.envelope_rows import Write

_BLOCKED = {"subject-blocked", "inactive-parent", "parent-skipped"}


@dataclass
class Recorded:
    envelopes: list[Row] = field(default_factory=list)
    skipped: list[Row] = field(default_factory=list)
    new_ids: set[str] = field(default_factory=set)


def outcome_of(write: Write, results: list[Any]) -> Recorded | ProvstoreError:
    recorded, rows = Recorded(), enumerate(write.rows)
    skipped_ids: set[str] = set()
    for group, (refusal, repeats, shown) in zip(write.groups, results, strict=True):
        replies = [*map(_reply, shown)]
        repeated = {reply["object_id"]: reply for reply in replies[:repeats]}
        for index, row in islice(rows, 1 + len(group.get("siblings", ()))):
            id_ = row["object_id"]
            # A refusal is about the one row that it names, or else about each that is new.
            if refusal and id_ == refusal.get("member_id", None if id_ in repeated else id_):
                reason = _reason(refusal, row, skipped_ids)
                if not (write.skips_blocked and reason in _BLOCKED):
                    return refusals.of_envelope(refusal, row, write.number(index))
                recorded.skipped.append({"row": index, "object_id": id_, "reason": reason})
                skipped_ids.add(id_)
            elif id_ in repeated:
                recorded.envelopes.append(repeated[id_])
            elif not refusal:
                recorded.envelopes.append(replies[-1] | {"object_id": id_})
                recorded.new_ids.add(id_)
    return recorded


def _reason(refusal: Row, row: Row, skipped_ids: set[str]) -> str:
    reason: str = refusal["reason"]
    if reason == "unknown-parent" and skipped_ids >= {*row["parent_ids"]} - {*refusal["found"]}:
        return "parent-skipped"
    return reason


def _reply(shown: list[Any]) -> Row:
    values, clamped, parents = shown
    envelope = views.envelope(values)
    emptied = [label for label in PERMISSIONS if not envelope[label]] if parents else ()
    envelope["clamped"] = clamped or []
    envelope["conflicts"] = {label: _one_parent_for_each_limit(parents, label) for label in emptied}
    return envelope


def _one_parent_for_each_limit(parents: list[Row], label: str) -> list[str]:
    """Among 10,000 parents the odd one out should stand out, so equal sets are named once."""
    first = {tuple(parent[label]): parent["object_id"] for parent in reversed(parents)}
    return sorted(object_id for names, object_id in first.items() if names != (ANY,))
