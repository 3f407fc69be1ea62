"""Which facts a request can have, and what each change makes of them. No I/O.

A deadline moves later only by a change that has grounds.
"""

from datetime import date, timedelta

from provstore.errors import Conflict, InvalidRequest
from provstore.model import regulations
from provstore.model.requests import Amendment, Facts

# The server's day is UTC's, and elsewhere it is a day earlier or later.
_TIME_ZONES = timedelta(days=1)
_EARLIEST = date(2000, 1, 1)
_LONGEST = timedelta(days=3 * 366)
_BY_CORRECTION = "If the person was told of it in time, record it as a correction."


def refuse_impossible(given: Facts, before: Facts, logged_on: date) -> None:
    """Only what is `given` now is held against the caller, so an old mistake can be mended."""
    if given.regulation and (meant := regulations.misspelt(given.regulation)):
        remedy = "If another law is meant, write its name in full and give the deadline."
        raise InvalidRequest(f"Did you mean {meant}?", remedy=remedy, field="regulation")
    if given.received_on and not _EARLIEST <= given.received_on <= logged_on + _TIME_ZONES:
        cause = f"A request logged on {logged_on} cannot have been received on {given.received_on}."
        raise InvalidRequest(cause, field="received_on")
    if given.deadline and given.deadline > logged_on + _LONGEST:
        raise InvalidRequest(f"{given.deadline} is over three years away.", field="deadline")
    deadline = given.deadline or (given.received_on and _set_by_hand(before, logged_on))
    if deadline and deadline < (given.received_on or before.received_on or _EARLIEST):
        cause = f"The deadline {deadline} is before the request was received."
        raise InvalidRequest(cause, field="deadline")


def supplemented(before: Facts, given: Facts, logged_on: date, *, takes_right: bool) -> Facts:
    """With what was lacking filled in. A deadline that was worked out may come forward."""
    facts = given.model_copy(update=before.model_dump(exclude_none=True))
    if takes_right:
        facts.right = given.right
    is_set = given.deadline or _set_by_hand(before, logged_on)
    if facts != before and not is_set and (due := _due(facts, logged_on)):
        was = _due(before, logged_on)
        worked_out = due.extended if was and _is_extended(before, was) else due.usual
        facts.deadline = min(worked_out, before.deadline or worked_out)
    return facts


def amended(before: Facts, amendment: Amendment, logged_on: date, today: date) -> Facts:
    given = Facts.model_validate(amendment.model_dump())
    refuse_impossible(given, before, logged_on)
    if amendment.action == "correct":
        return _corrected(before, given, logged_on)
    if amendment.action == "reopen":
        if not before.outcome:
            raise Conflict("The request is neither closed nor refused.", remedy="")
        return before.model_copy(update={"outcome": None})
    if before.outcome:
        raise Conflict(f"The request is {before.outcome}.", remedy="Reopen it first.")
    if amendment.action == "extend":
        deadline = _extension(before, given.deadline, logged_on, today)
        return before.model_copy(update={"deadline": deadline})
    outcome = "refused" if amendment.action == "refuse" else "closed"
    return before.model_copy(update={"outcome": outcome})


def may_extend(facts: Facts, logged_on: date, today: date) -> bool:
    try:
        _extension(facts, facts.deadline and facts.deadline + timedelta(1), logged_on, today)
    except (Conflict, InvalidRequest):
        return False
    return True


def _corrected(before: Facts, given: Facts, logged_on: date) -> Facts:
    facts = before.model_copy(update=given.model_dump(exclude_none=True))
    if not (given.deadline or _set_by_hand(before, logged_on)) and (due := _due(facts, logged_on)):
        was = _due(before, logged_on)
        facts.deadline = due.extended if was and _is_extended(before, was) else due.usual
    return facts


def _extension(before: Facts, wanted: date | None, logged_on: date, today: date) -> date:
    if before.deadline is None:
        raise Conflict("The request has no deadline.", remedy="Give it one by a correction.")
    if before.deadline < today - _TIME_ZONES:
        cause = f"An extension had to be made by {before.deadline}."
        raise Conflict(cause, remedy=_BY_CORRECTION)
    due = _due(before, logged_on)
    if due and ((wanted or due.extended) > due.extended or before.deadline >= due.extended):
        cause = f"{before.regulation} allows this request no later deadline than {due.extended}."
        raise InvalidRequest(cause, remedy="", field="deadline")
    deadline = wanted or (due and due.extended)
    if not deadline or deadline <= before.deadline:
        raise InvalidRequest(f"Give a date after {before.deadline}.", remedy="", field="deadline")
    return deadline


def _due(facts: Facts, logged_on: date) -> regulations.Deadlines | None:
    return regulations.deadlines(facts.regulation, facts.right, facts.received_on or logged_on)


def _set_by_hand(facts: Facts, logged_on: date) -> date | None:
    """The deadline, unless it is one that the regulation gives."""
    return None if facts.deadline in (_due(facts, logged_on) or ()) else facts.deadline


def _is_extended(facts: Facts, due: regulations.Deadlines) -> bool:
    return facts.deadline == due.extended != due.usual
