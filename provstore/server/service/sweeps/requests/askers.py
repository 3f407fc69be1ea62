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


async def refuse_another(
    history: History, subject_ids: Sequence[str], *, is_work: bool = False
) -> None:
    """A mistyped reference must neither pass to a second person, nor answer the first's request.

    Work may name several people in turn under a request that was logged for nobody.
    """
    pseudonyms = history.keys.pseudonyms(history.tenant, [*subject_ids])
    asked = {"subject_ids": pseudonyms, "is_work": is_work}
    if pseudonyms and await history.run("sweeps/requests/is_anothers", **asked):
        raise Conflict(
            f"The request {history.reference!r} is another person's.",
            remedy="Check the reference. If both ids are one person's, link them first.",
            field="reference",
        )
