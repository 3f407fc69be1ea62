"""Requests: the list, one request with its work and history, and the changes to it."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from fastapi import Response

from provstore.errors import InvalidRequest
from provstore.model.access import Role
from provstore.model.base import checked
from provstore.model.requests import Amendment, Facts, NewRequest, SubjectRequest
from provstore.server.console import selecting
from provstore.server.console.fields import Done, Entries, Field, Form
from provstore.server.console.markup import address
from provstore.server.console.routing import form, page
from provstore.server.console.selecting import EXACT, ONE_PERSON, PERSON, READABLE
from provstore.server.console.visit import Visit
from provstore.server.service.browsing import details, records
from provstore.server.service.sweeps.requests import cases, rules

RIGHTS = {
    "erasure": "Erasure: delete their data",
    "access": "Access: tell them what is held",
    "restriction": "Restriction: keep their data, but stop using it",
    "objection": "Objection: stop using their data for a purpose",
    "rectification": "Rectification: correct their data",
    "withdrawal": "Withdrawal of consent",
    "portability": "Portability",
    "opt-out": "Opt-out of sale or sharing",
    "limit": "Limit on the use of sensitive data",
}
_RIGHT = Field("right", "What they ask for", "choice", required=True, options=RIGHTS)
_FACTS = [
    Field("regulation", "Regulation", hint="GDPR and CCPA set the deadline by themselves."),
    Field("received_on", "Received on", "date", "The time counts from this day."),
    Field("deadline", "Deadline", "date", "Only if it is not the regulation's."),
]
_GROUNDS = Field("grounds", "Grounds", "prose", READABLE, required=True)
# For each change: what the request then is, what to know first, and its own fields.
_CHANGES: dict[str, tuple[str, str, list[Field]]] = {
    "extend": (
        "extended",
        "Tell the person of the extension, with the reason, before the present deadline.",
        [Field("deadline", "New deadline", "date", "If empty, the latest that the law allows.")],
    ),
    "correct": (
        "corrected",
        "Fill in only what was wrong. A deadline that the regulation gave is worked out again.",
        [replace(_RIGHT, required=False), *_FACTS, PERSON, EXACT, ONE_PERSON],
    ),
    "refuse": ("refused", "It ends as not to be carried out. Tell the person why.", []),
    "close": ("closed", "It ends as answered. Held data is still erased when its hold ends.", []),
    "reopen": ("open again", "This takes back its refusal or closure.", []),
}


@page("/requests", Role.PRIVACY)
async def listed(visit: Visit) -> Response:
    limit, only_open = visit.rows_for("requests"), not visit.text("all")
    found = await records.requests(*visit.asking, limit, visit.day("until"), only_open=only_open)
    if only_open:
        found.rows.sort(key=lambda row: row["deadline"] or "never")
    return await visit.page("requests", requests=found, only_open=only_open)


@page("/request", Role.PRIVACY)
async def one(visit: Visit) -> Response:
    request = await cases.read(*visit.asking, visit.text("id"))
    more = await details.of_request(*visit.asking, request.reference)
    shown = request.model_dump(mode="json")
    return await visit.page("request", request=shown, may_extend=_may_extend(request), **more)


@form("/request/log", Role.PRIVACY)
async def log(visit: Visit) -> Form:
    async def act(entries: Entries) -> Done:
        asker_ids = await selecting.chosen(visit, entries, must_be_known=True)
        new = checked(NewRequest, **entries.only(*NewRequest.model_fields))
        _, is_new = await cases.rehearse(*visit.asking, new, asker_ids)
        await cases.log(*visit.asking, new, asker_ids)
        said = "The request is logged." if is_new else "This request had been logged before."
        return Done(address("/request", id=new.reference), said)

    reference = Field("reference", "Reference", hint="Your own number for it.", required=True)
    person = replace(PERSON, hint=f"{PERSON.hint} Leave it empty if you do not know it yet.")
    return Form(
        "Log a request",
        "Log the request",
        act,
        "This starts the clock. Nothing happens to the person's data until you do the work.",
        [reference, _RIGHT, person, EXACT, ONE_PERSON, *_FACTS],
        back=address("/requests"),
    )


async def change(action: str, visit: Visit) -> Form:
    request = await cases.read(*visit.asking, visit.text("id"))
    (outcome, intro, fields), back = _CHANGES[action], address("/request", id=request.reference)

    async def act(entries: Entries) -> Done:
        asker_ids = await selecting.chosen(visit, entries, must_be_known=True)
        terms = entries.only(*Amendment.model_fields)
        if action == "correct" and len(terms) == 1:
            if not asker_ids:
                raise InvalidRequest("Fill in what is to be corrected.")
            terms["right"] = request.right
        amendment = checked(Amendment, change_id=entries.once, action=action, **terms)
        await cases.change(*visit.asking, request.reference, amendment, asker_ids)
        return Done(back, f"The request is {outcome}.")

    verb = f"{action.capitalize()} the request"
    values = await details.of_request(*visit.asking, request.reference)
    values["request"] = request.model_dump(mode="json")
    return Form(verb, verb, act, intro, [*fields, _GROUNDS], back, template="change", values=values)


def _may_extend(request: SubjectRequest) -> bool:
    facts = Facts.model_validate(request.model_dump())
    return rules.may_extend(facts, request.logged_at.date(), datetime.now(UTC).date())


for _action in _CHANGES:
    form(f"/request/{_action}", Role.PRIVACY)(partial(change, _action))
