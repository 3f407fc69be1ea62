"""Prepares a request's rows for `envelopes/record`, and refuses what needs no database to see."""

from dataclasses import dataclass
from functools import cache, cached_property, partial
from graphlib import CycleError, TopologicalSorter

from provstore.errors import Forbidden, InvalidRequest, ProvstoreError
from provstore.model.access import Caller, Role
from provstore.model.envelopes import EnvelopeRequest
from provstore.model.labels import LABELS
from provstore.server.graph import siblings
from provstore.server.graph.connection import Row
from provstore.server.keys import Keys
from provstore.server.service.digests import digest
from provstore.server.service.subjects import Entering, OwnId, refuse_naming

# What a request can ask too much of. It can only add to a union.
_ASKS = {name for name, label in LABELS.items() if label.meets != "union"} | {"retention_days"}
_ACTIVITY = ("transform", "run_id", "model", "model_version", "source_principal")
NAMES = ("object_id", "transform", "run_id", "activity_id")
_READABLE = (*NAMES, "model", "model_version", "source_principal", "source_key", "version")


@dataclass
class Write:
    """One request: its rows succeed or fail together."""

    rows: list[Row]
    subjects: dict[str, OwnId | None]
    is_batch: bool
    skips_blocked: bool = False

    @cached_property
    def groups(self) -> list[Row]:
        return siblings.grouped(self.rows, "digest", "names")

    @cached_property
    def parent_ids(self) -> set[str]:
        return {id_ for group in self.groups for id_ in group.get("parent_ids", ())}

    def number(self, index: int) -> int | None:
        return index if self.is_batch else None


def prepare(keys: Keys, caller: Caller, requests: list[EnvelopeRequest], is_batch: bool) -> Write:
    entering = Entering(keys, caller.tenant)
    pseudonym = cache(partial(keys.pseudonym, caller.tenant))
    activity_digest = cache(partial(digest, caller.name))
    write = Write([], entering.own_ids, is_batch)
    for index, request in enumerate(requests):
        row = request.model_dump(mode="json", exclude_defaults=True)
        if "parent_ids" in row:
            row["parent_ids"] = list(dict.fromkeys(row["parent_ids"]))
        elif row.get("integrity", "UNTRUSTED") != "UNTRUSTED" and not caller.has(Role.AUTHORITY):
            cause = "Admitting above UNTRUSTED needs the `authority` role."
            raise Forbidden(cause, row=write.number(index), field="integrity")
        entering.disguise(row)
        if own_ids := request.subject_ids + request.mentioned_ids:
            refuse_naming(own_ids, write.number(index), **_readable(row))
        row["digest"] = digest(caller.name, row)
        if "parent_ids" in row:
            # Its parents' subjects are known only by pseudonym, so only a whole field can match.
            row["names"] = [pseudonym(row[name]) if name in row else None for name in NAMES]
        if not _ASKS.isdisjoint(row):
            row["asks"] = True
        if "activity_id" in row:
            row["activity_digest"] = activity_digest(tuple(map(row.get, _ACTIVITY)))
        write.rows.append(row)
    _require_parents_first(write)
    return write


def _readable(row: Row) -> dict[str, str | None]:
    texts = {name: row.get(name) for name in _READABLE}
    return texts | {"canary_ids": " ".join(row.get("canary_ids", ()))}


def _require_parents_first(write: Write) -> None:
    positions: dict[str, int] = {}
    for index, row in enumerate(write.rows):
        positions.setdefault(row["object_id"], index)
    for index, row in enumerate(write.rows):
        for parent_id in row.get("parent_ids", ()):
            if positions.get(parent_id, -1) >= index:
                raise _out_of_order(write, index, parent_id, positions)


def _out_of_order(
    write: Write, index: int, parent_id: str, positions: dict[str, int]
) -> ProvstoreError:
    cause = f"The parent {parent_id!r} comes later in the batch, in row {positions[parent_id]}."
    parents = {row["object_id"]: row.get("parent_ids", ()) for row in write.rows}
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        cycle = error.args[1]
        shown = cycle if len(cycle) <= 10 else [*cycle[:9], "...", cycle[-1]]
        cause, index = f"The parents form a cycle: {' -> '.join(shown)}.", positions[cycle[0]]
    return InvalidRequest(cause, row=write.number(index), field="parent_ids")
