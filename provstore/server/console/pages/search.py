"""One box that finds anything, and terms that narrow a search for objects."""

from contextlib import suppress
from dataclasses import replace
from datetime import date

from fastapi import Response

from provstore.errors import NotFound
from provstore.model.access import Role
from provstore.server.console.fields import Field
from provstore.server.console.markup import address
from provstore.server.console.routing import page
from provstore.server.console.visit import Visit, go_to
from provstore.server.graph.connection import Row
from provstore.server.service import people
from provstore.server.service.browsing import objects, records
from provstore.server.service.browsing.found import Found
from provstore.server.service.browsing.objects import Terms
from provstore.server.service.envelopes import lineage
from provstore.server.service.queries import names

_BY_NAME = ("start", "run", "step", "agent")
_FIELDS = [
    Field(
        "text",
        "Anything",
        "private",
        "A person's whole id, a date as 2027-01-31, or the start of any other id or name.",
    ),
    Field("start", "Object id starts with", "private"),
    Field("run", "Run"),
    Field("step", "Step"),
    Field("agent", "Agent", "private"),
    Field("since", "Made from", "date"),
    Field("until", "Made until", "date"),
]
_PAGES = {
    "objects": ("/object", "object_id"),
    "requests": ("/request", "reference"),
    "sweeps": ("/sweep", "sweep_id"),
    "holds": ("/hold", "hold_id"),
}


@page("/search", *lineage.READERS)
async def search(visit: Visit) -> Response:
    text = visit.text("text")
    if not visit.caller.has(Role.PRIVACY):
        return await _by_whole_id(visit, text)
    named = {name: visit.text(name) or None for name in _BY_NAME}
    terms = Terms(**named, since=visit.day("since"), until=visit.day("until"))
    found = {"objects": await _objects(visit, text, terms)}
    persons: list[Row] = []
    if text:
        limit = max(map(visit.rows_for, ("requests", "sweeps", "holds")))
        found |= await records.starting_with(*visit.asking, text, limit)
        persons = await _people(visit, text)
        if only := _only_match(text, found, persons):
            return go_to(only)
    is_asked = text or terms != Terms()
    return await visit.page("search", fields=_FIELDS, people=persons, is_asked=is_asked, **found)


async def _by_whole_id(visit: Visit, text: str) -> Response:
    """The API lets other readers than `privacy` look an object up, but not list them."""
    with suppress(NotFound):
        await lineage.envelope(*visit.asking, text)
        return go_to(address("/object", id=text))
    return await visit.page("look_up")


async def _objects(visit: Visit, text: str, terms: Terms) -> Found:
    """The text stands for any one of the terms that were left empty."""
    free = [name for name in _BY_NAME if text and not getattr(terms, name)]
    searches = [replace(terms, **{name: text}) for name in free]  # type: ignore[arg-type]
    with suppress(ValueError):
        searches.append(replace(terms, since=(day := date.fromisoformat(text)), until=day))
    limit = visit.rows_for("objects")
    parts = [await objects.search(*visit.asking, each, limit) for each in searches or [terms]]
    rows = {row["object_id"]: row for part in parts for row in part.rows}
    # The object that has the very id must not be lost among those that start with it.
    first = sorted(rows.values(), key=lambda row: row["object_id"] != text)
    return Found(first, any(part.is_cut for part in parts))


async def _people(visit: Visit, text: str) -> list[Row]:
    store, caller = visit.asking
    found = await people.find(store, store.graph, caller, [text], exact=True)
    visit.note_typed([text])
    known = await names.look_up(store, caller, found.named + found.near)
    return [
        {
            "subject_id": id_,
            "status": known[id_].status,
            "match": "this id" if id_ in found.named else "looks like it",
            "has_name": bool(known[id_].own_id),
        }
        for id_ in found.named + found.near
        if id_ in known
    ]


def _only_match(text: str, found: dict[str, Found], persons: list[Row]) -> str | None:
    """The page of the one thing that was found, if the text is its whole id."""
    hits = [(*_PAGES[name], row) for name, each in found.items() for row in each.rows]
    if len(hits) + len(persons) != 1:
        return None
    if persons:
        (person,) = persons
        # An erased person's page cannot name them, so the result says whose it is.
        is_named = person["match"] == "this id" and person["has_name"]
        return address("/person", subject_ids=person["subject_id"]) if is_named else None
    ((path, key, row),) = hits
    return address(path, id=row[key]) if row[key].casefold() == text.casefold() else None
