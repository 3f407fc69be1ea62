"""A sweep or report that gives a reference opens its request, or joins it.

Joining fills in what the request lacks. It never moves a deadline later, since that needs grounds.
"""

from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from typing import Any

from provstore.errors import InvalidRequest
from provstore.model import regulations
from provstore.model.access import Caller
from provstore.model.requests import Facts
from provstore.model.sweeps import SweepRequest
from provstore.server.graph.connection import Row, Transaction
from provstore.server.service import journal, refusals
from provstore.server.service.journal import Notes
from provstore.server.service.sweeps.requests import askers, rules
from provstore.server.service.sweeps.requests.history import History
from provstore.server.state import Store

_STATED = ("regulation", "received_on", "deadline")


class _Repeated(Exception):
    """Rolls back a sweep that would only repeat the one that it names."""


async def open_sweep(
    store: Store,
    caller: Caller,
    request: SweepRequest,
    create: Callable[[Transaction, Notes], Awaitable[None]],
) -> str:
    """Gives the id of the sweep that `create` made, or of an earlier one that does the same."""

    async def enter(transaction: Transaction, notes: Notes) -> None:
        await enter_sweep(store, transaction, caller, request, notes)

    async def work(transaction: Transaction, notes: Notes) -> None:
        await enter(transaction, notes)
        this = {"tenant": caller.tenant, "sweep_id": request.sweep_id}
        # What the journal repeats keeps its own id, which later entries may name.
        may_repeat = (
            request.reference
            and not journal.repeating.get()
            and not await transaction.run("sweeps/requests/has_sweep", **this)
        )
        await create(transaction, notes)
        if may_repeat and (same := await transaction.run("sweeps/requests/same_sweep", **this)):
            raise _Repeated(same[0]["sweep_id"])

    try:
        await journal.transaction(store, caller, work)
    except _Repeated as earlier:
        await journal.transaction(store, caller, enter)
        return str(earlier)
    return request.sweep_id


async def enter_sweep(
    store: Store,
    transaction: Transaction,
    caller: Caller,
    request: SweepRequest,
    notes: Notes | None = None,
) -> None:
    given = Facts(right=request.right, **request.model_dump(include=set(_STATED)))
    is_new = not journal.repeating.get()
    if request.reference:
        history = await History.lock(store.keys, transaction, caller.tenant, request.reference)
        if is_new:
            await askers.refuse_another(history, request.subject_ids, is_work=True)
            refuse_contradiction(history, given)
        await join(history, caller.name, notes, given)
    elif is_new:
        rules.refuse_impossible(given, Facts(), datetime.now(UTC).date())


async def record_report(store: Store, caller: Caller, asked: Row) -> Row:
    """`asked` has pseudonyms. A report that answers a request is journalled with it."""

    async def work(transaction: Transaction, notes: Notes) -> Row:
        made_at = None
        if reference := asked["reference"]:
            history = await History.lock(store.keys, transaction, caller.tenant, reference)
            await askers.refuse_another(history, asked["subject_ids"], is_work=True)
            await join(history, caller.name, notes, Facts(right="access"))
            made_at = history.now.isoformat()
            notes.add("report", made_at=made_at, **asked)
        if recorded := await write_report(transaction, caller, made_at, **asked):
            return recorded
        raise refusals.reused("report_id")

    return await journal.transaction(store, caller, work)


async def write_report(
    transaction: Transaction, caller: Caller, made_at: str | None, **asked: Any
) -> Row | None:
    """None if the report's id is another's."""
    this = {"tenant": caller.tenant, "report_id": asked["report_id"]}
    for row in await transaction.run("reports/record_access", caller=caller.name, **asked | this):
        await transaction.run("sweeps/requests/attach_report", **this, at=made_at)
        return row
    return None


async def join(
    history: History, by: str, notes: Notes | None, given: Facts, *, states_right: bool = False
) -> None:
    """Refuses nothing: what contradicts the request is left out."""
    # A report or a restriction often comes before the erasure that was asked for.
    takes_right = not history.is_right_stated and (states_right or given.right == "erasure")
    facts = rules.supplemented(history.facts, given, history.logged_on, takes_right=takes_right)
    if facts != history.facts or not history.changes or (takes_right and states_right):
        action = "supplement" if history.changes else "log"
        await history.add(by, notes, facts, action=action, states_right=states_right)


def refuse_contradiction(history: History, given: Facts, *, states_right: bool = False) -> None:
    """What the request once had is no contradiction, so the first command can be run again."""
    names = [*_STATED, "right"] if states_right and history.is_right_stated else _STATED
    news = {
        name: value
        for name in names
        if (value := getattr(given, name))
        and not any(_is_same(change[name], str(value)) for change in history.changes)
    }
    rules.refuse_impossible(Facts(**news), history.facts, history.logged_on)
    for name in news:
        if has := getattr(history.facts, name):
            raise InvalidRequest(
                f"The request {history.reference!r} has {has} here.",
                remedy="Leave it out, or first change the request, with grounds: "
                "`provstore request extend` or `correct`.",
                field=name,
            )


def _is_same(stored: str | None, given: str) -> bool:
    """`GDPR Art. 18` and `gdpr` name one regulation."""
    if stored is None:
        return False
    laws = regulations.named(given)
    return laws == regulations.named(stored) if laws else stored.casefold() == given.casefold()
