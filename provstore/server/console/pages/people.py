"""A person's page, and what changes their standing: links between ids, and readmission."""

from dataclasses import replace

from fastapi import Response

from provstore.errors import NotFound
from provstore.model.access import Role
from provstore.model.base import checked
from provstore.model.people import LinkRequest
from provstore.model.queries import USUAL_ROWS
from provstore.server.console import selecting
from provstore.server.console.fields import Done, Entries, Field, Form
from provstore.server.console.markup import address
from provstore.server.console.routing import form, page
from provstore.server.console.selecting import PERSON
from provstore.server.console.visit import Visit
from provstore.server.service import people
from provstore.server.service.browsing import details, objects
from provstore.server.service.queries import saved
from provstore.server.service.sweeps import lifecycle, links

_PERSON = replace(PERSON, required=True)


@page("/person", Role.PRIVACY)
async def person(visit: Visit) -> Response:
    store, caller = visit.asking
    found = await people.find(
        store, store.graph, caller, visit.lines("subject_ids")[:1], exact=True
    )
    if not found.named:
        raise NotFound("This address names nobody.")
    recipients = await saved.consult(
        store, caller, "recipients", limit=USUAL_ROWS, subject_ids=found.ids
    )
    return await visit.page(
        "person",
        found=found,
        objects=await objects.about(
            store, caller, found.ids, visit.rows_for("objects", USUAL_ROWS)
        ),
        recipients=recipients.records,
        **await details.of_person(store, caller, found.ids),
    )


@form("/person/link", Role.LINKER, Role.PRIVACY)
async def link(visit: Visit) -> Form:
    async def act(entries: Entries) -> Done:
        first, *others = entries["subject_ids"]
        request = checked(LinkRequest, subject_id=first, aliases=others + entries["aliases"])
        linked = await links.link(*visit.asking, request)
        return Done(_page_of(visit, [linked.subject_id]), "The ids are linked.")

    return Form(
        "Link ids",
        "Link the ids",
        act,
        "From then on, whatever names one of the ids takes all of them. Holds, restrictions and "
        "withdrawals that stand on one are extended to the others at once.",
        [
            replace(_PERSON, hint="Their lasting id."),
            Field("aliases", "Other ids of theirs", "people", "One to a line.", required=True),
        ],
        back=_page_of(visit, visit.lines("subject_ids")),
    )


@form("/person/unlink", Role.PRIVACY)
async def unlink(visit: Visit) -> Form:
    ids = visit.lines("subject_ids")
    request = checked(LinkRequest, subject_id=ids[0] if ids else None, aliases=ids[1:])

    async def act(_: Entries) -> Done:
        await links.unlink(*visit.asking, request)
        return Done(_page_of(visit, ids), "The id is unlinked.")

    intro = (
        f"{', '.join(request.aliases)} will no longer be taken for {request.subject_id}. Holds and "
        "sweeps that the link extended stay on both: end them, and start them again for the right "
        "person."
    )
    return Form("Unlink an id", "Unlink", act, intro, back=_page_of(visit, ids))


@form("/person/readmit", Role.PRIVACY)
async def readmit(visit: Visit) -> Form:
    async def act(entries: Entries) -> Done:
        ids = await lifecycle.readmit(*visit.asking, await selecting.chosen(visit, entries))
        return Done(_page_of(visit, ids), "New data about this person can be recorded again.")

    intro = (
        "An erasure bars new data about the person. If they have come back, this lifts the bar. "
        "Nothing that was erased returns."
    )
    back = _page_of(visit, visit.lines("subject_ids"))
    return Form("Readmit a person", "Readmit", act, intro, [_PERSON], back)


def _page_of(visit: Visit, pseudonyms: list[str]) -> str:
    is_open = pseudonyms and visit.may("/person")
    return address("/person", subject_ids=pseudonyms[0]) if is_open else address("/actions")
