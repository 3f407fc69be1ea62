"""Who made a request. It is noted when the request is logged, so the work need not ask again."""

from collections.abc import Sequence

from provstore.errors import Conflict
from provstore.server.service.journal import Notes
from provstore.server.service.sweeps.requests.history import History


async def name(history: History, notes: Notes | None, subject_ids: Sequence[str]) -> None:
    """With no ids, nothing changes."""
    if pseudonyms := history.keys.pseudonyms(history.tenant, [*subject_ids]):
        named = {"subject_ids": pseudonyms, "at": history.now.isoformat()}
        await history.run("sweeps/requests/name_askers", **named)
        if notes:
            notes.add("request", None, reference=history.reference, **named)


async def refuse_another(history: History, subject_ids: Sequence[str]) -> None:
    """A reference that is used twice by mistake must not pass to the second person."""
    pseudonyms = history.keys.pseudonyms(history.tenant, [*subject_ids])
    if pseudonyms and await history.run("sweeps/requests/is_anothers", subject_ids=pseudonyms):
        raise Conflict(
            f"The request {history.reference!r} is another person's.",
            remedy="Give this one a reference of its own.",
            field="reference",
        )
