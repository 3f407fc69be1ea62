"""The fields that name people and objects, and the checks that every form with them needs."""

from provstore.errors import InvalidRequest
from provstore.server.console.fields import Entries, Field
from provstore.server.console.visit import Visit
from provstore.server.keys import PSEUDONYM
from provstore.server.service import people
from provstore.server.service.queries import names

READABLE = "It is kept readable, so leave out the person's name and ids."

OBJECTS = Field("object_ids", "Objects", "lines", "Their ids, one to a line.")
PEOPLE = Field("subject_ids", "People", "people", "Their ids, one to a line.")
PERSON = Field("subject_ids", "Person", "people", "Their id. If they have several, one to a line.")
EXACT = Field(
    "exact",
    "Go on with the ids as I typed them",
    "check",
    only_after=["near-match", "unknown-subject"],
)
ONE_PERSON = Field(
    "one_person", "These ids all belong to one person", "check", only_after=["several-people"]
)


async def chosen(visit: Visit, entries: Entries, *, must_be_known: bool = False) -> list[str]:
    """The people whom a form names, once near matches and lists of people are ruled out."""
    typed, exact = entries.get("subject_ids") or [], bool(entries.get("exact"))
    if not typed:
        return []
    found = await people.find(visit.store, visit.store.graph, visit.caller, typed, exact=exact)
    if must_be_known and not exact:
        people.refuse_unknown(found)
    if ONE_PERSON.name in entries and not entries[ONE_PERSON.name]:
        await _refuse_several(visit, found.named)
    return await own_ids(visit, typed)


async def own_ids(visit: Visit, ids: list[str]) -> list[str]:
    """In place of pseudonyms where the store has them, so that services keep them out of text."""
    known = await names.look_up(*visit.asking, [*filter(PSEUDONYM.fullmatch, ids)])
    return [(id_ in known and known[id_].own_id) or id_ for id_ in ids]


async def _refuse_several(visit: Visit, pseudonyms: list[str]) -> None:
    store, caller = visit.asking
    first = await people.find(store, store.graph, caller, pseudonyms[:1], exact=True)
    if not set(pseudonyms) <= set(first.ids):
        raise InvalidRequest(
            f"These {len(set(pseudonyms))} ids are not linked, so they may be several people.",
            remedy="Each person needs a request of their own, and Requests takes a list of them. "
            "If this is one person, tick the box.",
            field="subject_ids",
            reason="several-people",
        )
