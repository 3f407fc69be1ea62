"""Subjects' own ids, which the privacy role alone may see."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from provstore.model.access import Caller, Role
from provstore.model.base import new_id
from provstore.server.keys import PSEUDONYM
from provstore.server.state import Store


class Known(NamedTuple):
    status: str
    own_id: str | None


async def look_up(store: Store, caller: Caller, pseudonyms: list[str]) -> dict[str, Known]:
    caller.require(Role.PRIVACY)
    rows = await store.graph.run("reports/subjects", tenant=caller.tenant, subject_ids=pseudonyms)
    return {
        row["subject_id"]: Known(
            row["status"], store.keys.decrypt(row["encrypted_id"]) if row["encrypted_id"] else None
        )
        for row in rows
    }


async def reveal(
    store: Store, caller: Caller, pseudonyms: list[str], where: str
) -> dict[str, Known]:
    """As `look_up`, for ids that will be shown. The query log gets whose, to whom and where."""
    if known := await look_up(store, caller, pseudonyms):
        asked = {"name": where, "subject_ids": sorted(known), "revealed": True}
        by = {"asked_by": caller.name, "token_id": caller.token_id, "outcome": "answered"}
        await store.graph.run(
            "reports/record_query", tenant=caller.tenant, query_id=new_id(), fields=asked | by
        )
    return known


async def revealed(store: Store, caller: Caller, rows: list[Any]) -> list[Any]:
    """An erased subject has no id left, and keeps the pseudonym."""
    known = await look_up(store, caller, sorted(set(_pseudonyms_in(rows))))

    def shown(value: Any) -> Any:
        if isinstance(value, list):
            return [shown(item) for item in value]
        return (isinstance(value, str) and value in known and known[value].own_id) or value

    return [shown(row) for row in rows]


def _pseudonyms_in(values: list[Any]) -> Iterator[str]:
    for value in values:
        if isinstance(value, list):
            yield from _pseudonyms_in(value)
        elif isinstance(value, str) and PSEUDONYM.fullmatch(value):
            yield value
