"""Every kind of sweep: its form, its dry run, and the confirmation that runs exactly that."""

import asyncio
from contextlib import suppress
from functools import partial

from provstore.errors import InvalidRequest, NotFound
from provstore.model.access import Role
from provstore.model.base import checked, new_id
from provstore.model.sweep_kinds import KINDS
from provstore.model.sweeps import Sweep, SweepRequest
from provstore.server.console import selecting
from provstore.server.console.fields import Done, Entries, Field, Form
from provstore.server.console.markup import address, kind_in_words
from provstore.server.console.pages.sweeps import members
from provstore.server.console.pages.work_kinds import PAPERWORK, REASON, REFERENCE, WORK, Work
from provstore.server.console.routing import form
from provstore.server.console.visit import DOWNLOADED_ROWS, Visit
from provstore.server.service.browsing.found import Found
from provstore.server.service.sweeps import lifecycle

# Most sweeps end within this time, and their page then needs no second look.
_WAIT_SECONDS, _LOOKS = 0.2, 10
_UNDERSTOOD = Field(
    "understood",
    "I understand that this cannot be undone, and also takes anything made since the dry run",
    "check",
    required=True,
)


async def describe(name: str, visit: Visit) -> Form:
    work = WORK[name]

    async def act(entries: Entries) -> Done:
        request = await _request(visit, work, entries)
        plan = await lifecycle.start(*visit.asking, request.model_copy(update={"dry_run": True}))
        assert plan.impact, "a dry run has its impact"
        counts = {name: len(ids) for name, ids in plan.impact}
        to = await visit.keep_for(
            "/plan",
            work=name,
            request=request.model_dump(mode="json", exclude_defaults=True),
            sweep=plan.model_dump(mode="json", exclude={"impact"}),
            members=tuple(Found.first(DOWNLOADED_ROWS, members(plan))),
            counts=counts,
            edit=visit.here(),
        )
        return Done(to)

    reference = visit.text("reference")
    # Under a logged request, the regulation and dates are the request's.
    fields = [*work.fields, REFERENCE, *([] if reference else PAPERWORK), REASON]
    intro = f"{work.intro} A dry run comes first, and changes nothing."
    back = address("/request", id=reference) if reference else address("/actions")
    return Form(work.title, "Dry run", act, intro, fields, back)


for _name in WORK:
    form(f"/{_name}", Role.PRIVACY)(partial(describe, _name))


@form("/plan", Role.PRIVACY)
async def confirm(visit: Visit) -> Form:
    kept = await visit.kept()
    request, work = SweepRequest(**kept["request"]), WORK[kept["work"]]
    visit.note_typed(request.subject_ids)
    started = await _started(visit, request.sweep_id)

    async def act(_: Entries) -> Done:
        noun = kind_in_words(request.kind).lower()
        if earlier := started or await _done_already(visit, request):
            said = f"This {noun} had been started already, so it was not started again."
            return Done(address("/sweep", id=earlier), said)
        sweep = await lifecycle.start(*visit.asking, request)
        for _look in range(_LOOKS):
            if sweep.is_moving:
                await asyncio.sleep(_WAIT_SECONDS)
                sweep = await lifecycle.read(*visit.asking, sweep.sweep_id)
        return Done(address("/sweep", id=sweep.sweep_id), f"The {noun} is in force.")

    sweep = Sweep(**kept["sweep"])
    values = kept | {"request": request, "sweep": sweep, "members": Found(*kept["members"])}
    is_grave = not sweep.rules.can_be_lifted
    return Form(
        work.title,
        work.button,
        act,
        fields=[_UNDERSTOOD] if is_grave else [],
        back=kept["edit"],
        is_grave=is_grave,
        template="plan",
        values=values | {"started": started},
    )


async def _request(visit: Visit, work: Work, entries: Entries) -> SweepRequest:
    selectors = {
        each.name: each.label for each in work.fields if each.name in KINDS[work.kind].selectors
    }
    if len(entries.only(*selectors)) != 1:
        either = " or ".join(f"“{label}”" for label in selectors.values())
        raise InvalidRequest(f"Fill in {either}, and only one of them.")
    terms = entries.only(*SweepRequest.model_fields) | {"sweep_id": entries.once}
    terms["subject_ids"] = await selecting.chosen(visit, entries)
    labels = {name.removeprefix("labels."): each for name, each in entries.items() if "." in name}
    tighter = {name: each for name, each in labels.items() if each is not None}
    return checked(SweepRequest, kind=work.kind, labels=tighter if labels else None, **terms)


async def _started(visit: Visit, sweep_id: str) -> str | None:
    with suppress(NotFound):
        return (await lifecycle.read(*visit.asking, sweep_id)).sweep_id
    return None


async def _done_already(visit: Visit, request: SweepRequest) -> str | None:
    """As by a dry run of the same terms in another tab. Under a reference, the store sees to it."""
    if request.reference:
        return None
    again = request.model_copy(update={"dry_run": True, "sweep_id": new_id()})
    return (await lifecycle.start(*visit.asking, again)).repeats
