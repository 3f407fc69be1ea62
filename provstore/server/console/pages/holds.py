"""Holds and restrictions."""

from dataclasses import replace

from fastapi import Response

from provstore.errors import Conflict, InvalidRequest
from provstore.model.access import Role
from provstore.model.base import checked
from provstore.model.sweeps import HoldRequest
from provstore.server.console import selecting
from provstore.server.console.fields import Done, Entries, Field, Form
from provstore.server.console.markup import address
from provstore.server.console.routing import form, page
from provstore.server.console.selecting import EXACT, OBJECTS, PEOPLE, READABLE
from provstore.server.console.visit import Visit
from provstore.server.service.browsing import details, records
from provstore.server.service.sweeps import holds

_GROUND = Field("ground", "Ground", hint=READABLE, required=True)
_OWNER = Field("owner", "Owner", hint="Who answers for it, such as Legal.", required=True)
_REVIEW = Field("review_on", "Review on", "date", required=True)


@page("/holds", Role.PRIVACY)
async def listed(visit: Visit) -> Response:
    active, until = not visit.text("released"), visit.day("until")
    return await visit.page(
        "holds",
        active=active,
        holds=await records.holds(*visit.asking, visit.rows_for("holds"), until, active=active),
        restrictions=await records.sweeps(
            *visit.asking, ["restrict"], visit.rows_for("restrictions"), until, only_standing=True
        ),
    )


@page("/hold", Role.PRIVACY)
async def one(visit: Visit) -> Response:
    return await visit.page("hold", **await details.of_hold(*visit.asking, visit.exactly("id")))


@form("/hold/place", Role.PRIVACY)
async def place(visit: Visit) -> Form:
    async def act(entries: Entries) -> Done:
        if not entries.only("subject_ids", "object_ids"):
            raise InvalidRequest("Name the people or the objects to hold.", field="subject_ids")
        terms = entries | {"subject_ids": await selecting.chosen(visit, entries)}
        await holds.place(*visit.asking, checked(HoldRequest, hold_id=entries.once, **terms))
        return Done(address("/hold", id=entries.once), "The hold is placed.")

    fields = [PEOPLE, EXACT, OBJECTS, _GROUND, _OWNER, _REVIEW]
    intro = "A hold stops every deletion of this data and of what is made from it, expiry included."
    return Form("Place a hold", "Place the hold", act, intro, fields, address("/holds"))


@form("/hold/keep", Role.PRIVACY)
async def keep(visit: Visit) -> Form:
    hold = (await details.of_hold(*visit.asking, visit.exactly("id")))["hold"]

    async def act(entries: Entries) -> Done:
        if hold["released_at"]:
            raise Conflict("This hold has been released or replaced.", remedy="")
        subject_ids = await selecting.own_ids(visit, hold["subject_ids"])
        covered = {"subject_ids": subject_ids, "object_ids": hold["object_ids"], "exact": True}
        # In this order, the data is never without a hold.
        await holds.place(
            *visit.asking, checked(HoldRequest, hold_id=entries.once, **covered, **entries)
        )
        await holds.release(*visit.asking, hold["hold_id"])
        return Done(address("/hold", id=entries.once), "The hold is kept until its next review.")

    fields = [replace(_GROUND, usual=hold["ground"]), replace(_OWNER, usual=hold["owner"]), _REVIEW]
    intro = "A new hold on the same data takes the place of this one, which stays on record."
    back = address("/hold", id=hold["hold_id"])
    return Form("Keep the hold", "Keep the hold", act, intro, fields, back)


@form("/hold/release", Role.PRIVACY)
async def release(visit: Visit) -> Form:
    found = await details.of_hold(*visit.asking, hold_id := visit.exactly("id"))
    back = address("/hold", id=hold_id)

    async def act(_: Entries) -> Done:
        await holds.release(*visit.asking, hold_id)
        return Done(back, "The hold is released.")

    title = "Release the hold"
    return Form(title, title, act, back=back, is_grave=True, template="release", values=found)
