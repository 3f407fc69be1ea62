"""What the privacy role does with requests: log, list, read and change them."""

from collections.abc import Sequence

from provstore.errors import Conflict, NotFound
from provstore.model.access import Caller, Role
from provstore.model.requests import (
    Amendment,
    Facts,
    NewRequest,
    RequestSummaries,
    SubjectRequest,
)
from provstore.server.graph.connection import Row, Transaction
from provstore.server.service import journal, refusals
from provstore.server.service.journal import Notes
from provstore.server.service.sweeps.requests import askers, joining, rules, wording
from provstore.server.service.sweeps.requests.history import History
from provstore.server.state import Store


async def log(
    store: Store, caller: Caller, new: NewRequest, asker_ids: Sequence[str] = ()
) -> SubjectRequest:
    """`asker_ids` are the ids of the person who made it, if they are known yet."""
    caller.require(Role.PRIVACY)

    async def work(transaction: Transaction, notes: Notes) -> SubjectRequest:
        history = await History.lock(store.keys, transaction, caller.tenant, new.reference)
        return await _log(history, caller, notes, new, asker_ids)

    return await journal.transaction(store, caller, work)


async def rehearse(
    store: Store, caller: Caller, new: NewRequest, asker_ids: Sequence[str]
) -> tuple[SubjectRequest, bool]:
    """What `log` would give or refuse, and whether the request is new. Nothing is kept."""
    caller.require(Role.PRIVACY)

    async def work(transaction: Transaction) -> tuple[SubjectRequest, bool]:
        history = await History.lock(store.keys, transaction, caller.tenant, new.reference)
        request = await _log(history, caller, None, new, asker_ids)
        await transaction.roll_back()
        return request, not history.changes

    return await store.graph.transaction(work)


async def settle(store: Store) -> None:
    """Take answered requests out of the index from which the open ones are listed."""
    await store.graph.run("sweeps/requests/settle")


async def list_newest(
    store: Store, caller: Caller, only_open: bool, limit: int
) -> RequestSummaries:
    caller.require(Role.PRIVACY)
    statement = "sweeps/requests/list_open" if only_open else "sweeps/requests/list"
    rows = await store.graph.run(statement, tenant=caller.tenant, limit=limit + 1, until=None)
    requests = [row["request"] for row in rows[:limit]]
    return RequestSummaries(requests=requests, truncated=len(rows) > limit)


async def read(store: Store, caller: Caller, reference: str) -> SubjectRequest:
    caller.require(Role.PRIVACY)

    async def work(transaction: Transaction) -> SubjectRequest:
        return await _view(await find(store, transaction, caller.tenant, reference))

    return await store.graph.transaction(work)


async def change(
    store: Store,
    caller: Caller,
    reference: str,
    amendment: Amendment,
    asker_ids: Sequence[str] = (),
) -> SubjectRequest:
    """`asker_ids`, if given, take the place of those that the request was logged with."""
    caller.require(Role.PRIVACY)

    async def work(transaction: Transaction, notes: Notes) -> SubjectRequest:
        history = await find(store, transaction, caller.tenant, reference)
        if not _is_repeated(history, amendment):
            await askers.name(history, notes, asker_ids)
            await _amend(history, caller, notes, amendment)
        return await _view(history)

    return await journal.transaction(store, caller, work)


async def find(store: Store, transaction: Transaction, tenant: str, reference: str) -> History:
    """The request's history, once its seals are known to hold."""
    if await transaction.run("sweeps/requests/exists", tenant=tenant, reference=reference):
        history = await History.lock(store.keys, transaction, tenant, reference)
        history.refuse_if_edited()
        return history
    raise NotFound(f"There is no request {reference!r}.")


async def _log(
    history: History, caller: Caller, notes: Notes | None, new: NewRequest, asker_ids: Sequence[str]
) -> SubjectRequest:
    await askers.refuse_another(history, asker_ids)
    await askers.name(history, notes, asker_ids)
    await wording.refuse_naming(history, "reference", new.reference)
    given = Facts.model_validate(new.model_dump())
    joining.refuse_contradiction(history, given, states_right=True)
    await joining.join(history, caller.name, notes, given, states_right=True)
    return await _view(history)


async def _amend(history: History, caller: Caller, notes: Notes, amendment: Amendment) -> None:
    await wording.refuse_naming(history, "grounds", amendment.grounds)
    facts = rules.amended(history.facts, amendment, history.logged_on, history.now.date())
    told: Row = amendment.model_dump(include={"change_id", "action", "grounds"})
    if amendment.action in ("refuse", "close"):
        (standing,) = await history.run("sweeps/requests/view")
        if standing["is_deleting"]:
            raise Conflict(
                f"Its sweeps wait for more than holds: {', '.join(standing['waiting_for'])}.",
                remedy="Delete or attest those copies first, or place a hold on what must stay.",
            )
        told["left"] = standing["waiting_for"]
    await history.add(caller.name, notes, facts, **told, states_right=bool(amendment.right))


def _is_repeated(history: History, amendment: Amendment) -> bool:
    for earlier in history.changes:
        if earlier["change_id"] == amendment.change_id:
            if earlier != earlier | amendment.model_dump(mode="json", exclude_none=True):
                raise refusals.reused("change_id")
            return True
    return False


async def _view(history: History) -> SubjectRequest:
    (row,) = await history.run("sweeps/requests/view")
    return SubjectRequest.model_validate(row["request"] | row)
