"""The first step of every sweep: create it and select its roots, in one transaction."""

from datetime import UTC, datetime
from typing import Any

import orjson

from provstore.errors import InactiveParent, InvalidRequest
from provstore.model.access import Caller
from provstore.model.base import new_id
from provstore.model.envelopes import LabelRequest
from provstore.model.sweep_kinds import NARROWING, RENEWING, kind_of
from provstore.model.sweeps import SweepRequest
from provstore.server.graph.connection import Row, Transaction
from provstore.server.service import journal, people, refusals, subjects
from provstore.server.service.digests import digest
from provstore.server.service.envelopes import lineage
from provstore.server.service.sweeps import corrections, renewals
from provstore.server.state import Store

_RECORDED = {"reason", "reference", "regulation", "received_on", "agent", "run_id", "in_place"}
_PAPERWORK = ("sweep_id", "reason", "regulation", "received_on", "deadline")


async def open_requested(
    store: Store,
    transaction: Transaction,
    caller: Caller,
    request: SweepRequest,
    at: datetime | None = None,
) -> SweepRequest:
    """Gives the request as it may be kept. `at` is its first time, if the journal repeats it."""
    agents = await _names_of_agent(store, transaction, caller.tenant, request.agent)
    subjects.refuse_naming(
        request.subject_ids + agents[1:], reason=request.reason, reference=request.reference
    )
    request = request.model_copy(update={"agent": agents[0] if agents else None})
    find = people.find if kind_of(request.kind).renews else people.lock
    named = await find(store, transaction, caller, request.subject_ids, exact=request.exact)
    entering = subjects.Entering(store.keys, caller.tenant)
    labels = (request.labels or LabelRequest()).model_dump(mode="json", exclude_defaults=True)
    entering.disguise(labels)
    # A field that format 1 lacked is digested only if set, so an older request keeps its digest.
    unset = {name for name in ("in_place", *RENEWING) if getattr(request, name) is None}
    asked = request.model_dump(
        mode="json", exclude={"dry_run", "exact", "subject_ids", "labels", *unset}
    )
    fields = {name: asked.get(name) for name in (*_RECORDED, *NARROWING, "daily")} | {
        **named.findings,
        "subject_ids": named.named,
        "by_subject": bool(named.named),
        "labels": orjson.dumps(labels).decode() if labels else None,
        "deadline": (deadline := request.due_on((at or datetime.now(UTC)).date()))
        and str(deadline),
        "request_digest": digest(asked, named.ids, labels),
        "terms_digest": digest(asked | {"sweep_id": None}, named.ids, labels),
        "work_digest": digest(asked | dict.fromkeys(_PAPERWORK), named.ids, labels),
    }
    request = request.model_copy(update={"subject_ids": named.named + named.linked})
    this = {"tenant": caller.tenant, "sweep_id": request.sweep_id}
    if not await _create(transaction, this, request.kind, caller.name, fields, at):
        return request
    if kind_of(request.kind).renews:
        await renewals.record(store, transaction, this, request)
    await _select(transaction, this, request, named.ids, agents)
    if request.replacement_id and not await transaction.run(
        "sweeps/name_replacement", **this, replacement_id=request.replacement_id
    ):
        cause = "The replacement is unknown, or not ACTIVE and unexpired."
        raise InactiveParent(cause, remedy="Record it first.", field="replacement_id")
    if request.replacement_id or request.in_place:
        await corrections.settle_copies(store, transaction, caller, request, at is not None)
    if labels and at is None:
        await _refuse_looser(transaction, this, labels)
    if labels and not request.dry_run:
        await _tighten_selected(transaction, this, labels, entering)
    return request


async def follow_up(
    transaction: Transaction, caller: Caller, kind: str, reason: str, *, object_ids: list[str]
) -> str:
    """Open a sweep that another write calls for, in that write's transaction."""
    this = await open_own(transaction, caller.tenant, kind, reason, caller.name)
    await transaction.run("sweeps/select_objects", **this, object_ids=sorted(object_ids))
    return str(this["sweep_id"])


async def open_revocation(transaction: Transaction, tenant: str, fallen_ids: list[str]) -> Row:
    """For verifications that have lost their basis."""
    this = await open_own(transaction, tenant, "revoke", "The authority was downgraded.")
    await select_work(transaction, this, verification_ids=fallen_ids)
    return this


async def open_own(
    transaction: Transaction, tenant: str, kind: str, reason: str, requested_by: str = "provstore"
) -> Row:
    """Create a sweep that nobody asked for, and give the parameters that name it."""
    this = {"tenant": tenant, "sweep_id": new_id()}
    fields = {"reason": reason, "by_subject": False, "request_digest": 0}
    await _create(transaction, this, kind, requested_by, fields)
    return this


async def select_work(transaction: Transaction, this: Row, **work: Any) -> None:
    nothing: Row = {"agents": [], "run_id": None, "verification_ids": []}
    await transaction.run("sweeps/select_work", **this, **nothing | work)


async def _names_of_agent(
    store: Store, transaction: Transaction, tenant: str, name: str | None
) -> list[str]:
    """A supplier who is also a subject is stored under their pseudonym, which then comes first."""
    if name is None:
        return []
    pseudonym = store.keys.pseudonym(tenant, name)
    is_subject = await transaction.run("sweeps/is_subject", tenant=tenant, subject_ids=[pseudonym])
    return [pseudonym, name] if is_subject else [name]


async def _create(
    transaction: Transaction, this: Row, kind: str, by: str, fields: Row, at: datetime | None = None
) -> bool:
    """False if the same request has created it before."""
    status = kind_of(kind).status
    fields = fields | {"kind": kind, "effect": status and str(status), "requested_by": by}
    (sweep,) = await transaction.run("sweeps/open", **this, fields=fields, at=at and at.isoformat())
    if sweep["digest"] != fields["request_digest"]:
        raise refusals.reused("sweep_id")
    return bool(sweep["is_new"])


async def _select(
    transaction: Transaction,
    this: Row,
    request: SweepRequest,
    pseudonyms: list[str],
    agents: list[str],
) -> None:
    if request.narrowed:
        window = request.model_dump(mode="json", include=set(NARROWING))
        window["takes_shared"] = journal.repeated_format.get() == 1
        await transaction.run("sweeps/select_narrowed", **this, **window, subject_ids=pseudonyms)
    elif pseudonyms:
        if not kind_of(request.kind).renews:
            await transaction.run("sweeps/select_subjects", **this, subject_ids=pseudonyms)
    elif request.object_ids:
        object_ids = sorted(set(request.object_ids))
        (found,) = await transaction.run("sweeps/select_objects", **this, object_ids=object_ids)
        for object_id in found["unknown"]:
            raise lineage.unknown(object_id, "object_ids")
    else:
        verification_ids = [request.verification_id] if request.verification_id else []
        await select_work(
            transaction,
            this,
            agents=agents,
            run_id=request.run_id,
            verification_ids=verification_ids,
        )


async def _refuse_looser(transaction: Transaction, this: Row, labels: Row) -> None:
    for row in await transaction.run("sweeps/looser", **this, labels=labels):
        operation = {"integrity": "verify", "expires_at": "renew"}.get(row["label"], "declassify")
        raise InvalidRequest(
            f"This would loosen `{row['label']}` of {row['object_id']!r}.",
            remedy=f"A reclassification only tightens; use `{operation}`.",
            field=f"labels.{row['label']}",
        )


async def _tighten_selected(
    transaction: Transaction, this: Row, labels: Row, entering: subjects.Entering
) -> None:
    (result,) = await transaction.run(
        "sweeps/tighten_selected",
        **this,
        labels=labels,
        subjects=subjects.in_locking_order(entering.own_ids),
    )
    for subject in result["blocked"]:
        raise subjects.blocked(subject)
    for object_id in result["erased"]:
        raise InvalidRequest(f"{object_id!r} is erased.", field="object_ids")
    for object_id in result["without_expiry"]:
        cause = f"{object_id!r} would be personal or restricted data that never expires."
        raise InvalidRequest(cause, field="labels.retention_days")
