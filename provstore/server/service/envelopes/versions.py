"""Sources with a key and a version: the current one is returned as it is, any other supersedes."""

from dataclasses import dataclass, replace

from provstore.errors import Conflict, InvalidRequest
from provstore.model.access import Caller
from provstore.server.graph.connection import Row, Transaction
from provstore.server.keys import Keys
from provstore.server.service.envelopes.envelope_rows import Write
from provstore.server.service.sweeps import selection
from provstore.server.state import Store


@dataclass
class Change:
    write: Write
    # For each row that brings a new version: its hashes, and the object that it supersedes.
    arriving: dict[int, tuple[Row, str | None]]


async def compare(store: Store, transaction: Transaction, caller: Caller, write: Write) -> Change:
    """Lock the keys, and point each row whose version is current at the envelope that has it."""
    sources = _sources(store, caller, write)
    found = await transaction.run(
        "envelopes/current_versions",
        tenant=caller.tenant,
        sources=sorted(sources.values(), key=lambda source: source["key_hash"]),
    )
    currents = {current["key_hash"]: current for current in found}
    change, renamed = Change(replace(write, rows=list(write.rows)), {}), {}
    for index, row in enumerate(write.rows):
        if index in sources:
            current = currents.get(sources[index]["key_hash"], {})
            if not current.get("same_version"):
                change.arriving[index] = (sources[index], current.get("object_id"))
            elif current["object_id"] != row["object_id"]:
                _require_as_tight(current, write.number(index))
                renamed[row["object_id"]] = current["object_id"]
                change.write.rows[index] = row | {"object_id": current["object_id"], "digest": None}
        elif renamed and "parent_ids" in row:
            parent_ids = dict.fromkeys(renamed.get(id_, id_) for id_ in row["parent_ids"])
            change.write.rows[index] = row | {"parent_ids": list(parent_ids)}
    return change


async def advance(
    transaction: Transaction, caller: Caller, change: Change, new_ids: set[str]
) -> str | None:
    """Make the new versions current. Gives the id of the sweep that supersedes the old ones."""
    # A repeated request for an earlier version creates nothing, and must not turn the clock back.
    new = [arrival for arrival in change.arriving.values() if arrival[0]["object_id"] in new_ids]
    await transaction.run(
        "envelopes/advance_versions", tenant=caller.tenant, sources=[source for source, _ in new]
    )
    if former_ids := [former_id for _, former_id in new if former_id]:
        return await selection.follow_up(
            transaction, caller, "supersede", "A new version arrived.", object_ids=former_ids
        )
    return None


def hashes(keys: Keys, tenant: str, source_key: str, version: str) -> Row:
    """These outlive the envelope's erasure, to keep that version from returning."""
    return {
        "key_hash": keys.derive("source", tenant, source_key).hex(),
        "version_hash": keys.derive("version", tenant, source_key, version).hex(),
    }


def _sources(store: Store, caller: Caller, write: Write) -> dict[int, Row]:
    sources, seen = {}, set()
    for index, row in enumerate(write.rows):
        if (key := row.get("source_key")) is None:
            continue
        if key in seen:
            raise InvalidRequest(
                "An earlier row has the same key.",
                remedy="Send one version of a source in a batch.",
                row=index,
                field="source_key",
            )
        seen.add(key)
        sources[index] = row | hashes(store.keys, caller.tenant, key, row["version"])
    return sources


def _require_as_tight(current: Row, index: int | None) -> None:
    if current["looser"]:
        raise Conflict(
            f"This version is recorded as {current['object_id']!r}, with a looser label.",
            remedy="Reclassify that object, or give the source a new version.",
            row=index,
            field=current["looser"][0],
        )
