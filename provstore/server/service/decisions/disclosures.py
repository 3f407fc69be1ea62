"""Decisions, and the copies registered with them."""

from functools import partial
from typing import Any, NamedTuple

from provstore.errors import Conflict
from provstore.model.access import Caller, Role
from provstore.model.decisions import DecisionRequest, lists_field
from provstore.model.policy import Policy
from provstore.server.graph.connection import Row, Runner
from provstore.server.service.decisions import diagnostics
from provstore.server.service.digests import digest
from provstore.server.state import Store

_DECISION = ("decision", "reason", "copy_id", "sensitivity", "integrity", "canary_ids", "version")


class Terms(NamedTuple):
    """What requests must have in common to be decided by one statement."""

    tenant: str
    caller: str
    sink: str
    purpose: str
    provisional: bool
    observe_only: bool
    policy_version: str
    together: bool
    lease_seconds: float


class Asked(NamedTuple):
    terms: Terms
    disclosure_id: str
    scope: list[str]
    rows: dict[str, Row]
    digest: int


class Answer(NamedTuple):
    decisions: dict[str, Row]
    window_id: str | None
    lease_until: str


async def decide(store: Store, caller: Caller, request: DecisionRequest) -> Row:
    """Shaped as `Decisions`. It is committed before it is returned."""
    caller.require(Role.WRITER)
    policy, asked = store.policy, prepare(store, caller, request)
    answer = await store.commits.submit(
        asked.terms,
        asked,
        partial(answers, store.graph),
        rows=len(asked.rows),
        locks=frozenset((caller.tenant, id_) for id_ in asked.rows),
    )
    for decision in answer.decisions.values() if answer.window_id else ():
        if copy_id := decision["copy_id"]:
            decision["encryption_key"] = diagnostics.copy_key(store, caller, copy_id)
    token_key = store.keys.derive("tokens", caller.tenant, *asked.scope)
    return {
        "disclosure_id": request.disclosure_id,
        "sink": request.sink,
        "purpose": request.purpose,
        "policy_version": policy.version,
        "decisions": [answer.decisions[object_id] for object_id in request.object_ids],
        "view": _view_rules(policy, request.sink, token_key, answer.window_id),
        "lease_until": answer.lease_until,
    }


def prepare(store: Store, caller: Caller, request: DecisionRequest) -> Asked:
    fields = store.policy.sink(request.sink).fields
    rows: dict[str, Row] = {id_: {} for id_ in sorted(request.object_ids)}
    for id_, names in request.field_names.items():
        rows[id_]["unlisted"] = not any(lists_field(fields, name) for name in names)
    for id_ in request.locators:
        rows[id_]["copy"] = _copy(store, caller, request, id_)
    scope = store.keys.pseudonyms(caller.tenant, request.subject_ids)
    terms = Terms(
        tenant=caller.tenant,
        caller=caller.name,
        sink=request.sink,
        purpose=request.purpose,
        provisional=request.provisional,
        together=request.together,
        observe_only=request.observe_only,
        policy_version=store.policy.version,
        lease_seconds=store.settings.write_lease_seconds,
    )
    places = [
        (id_, row.get("unlisted", False), row["copy"]["locator_hash"] if "copy" in row else None)
        for id_, row in rows.items()
    ]
    return Asked(terms, request.disclosure_id, scope, rows, digest([*terms], scope, places))


async def answers(runner: Runner, requests: list[Asked]) -> list[Answer | Conflict]:
    (result,) = await runner.run("decisions/decide", **parameters(requests))
    return [_answer(*pair) for pair in zip(requests, result["replies"], strict=True)]


def parameters(requests: list[Asked]) -> Row:
    object_ids = sorted({id_ for asked in requests for id_ in asked.rows})
    positions = {id_: position for position, id_ in enumerate(object_ids)}
    return requests[0].terms._asdict() | {
        "object_ids": object_ids,
        "requests": [
            {
                "disclosure_id": asked.disclosure_id,
                "digest": asked.digest,
                "scope": asked.scope,
                "rows": [row | {"position": positions[id_]} for id_, row in asked.rows.items()],
            }
            for asked in requests
        ],
    }


def _answer(asked: Asked, reply: list[Any]) -> Answer | Conflict:
    for decided, window_id, lease_until in reply:
        decisions = {
            id_: dict(zip(_DECISION, values, strict=True), object_id=id_)
            for id_, values in zip(asked.rows, decided, strict=True)
        }
        return Answer(decisions, window_id, lease_until)
    return Conflict(
        "This id belongs to a different request, or to one whose lease has ended.",
        remedy="Ask again under a new id.",
        field="disclosure_id",
    )


def _copy(store: Store, caller: Caller, request: DecisionRequest, object_id: str) -> Row:
    locator = request.locators[object_id]
    derive = store.keys.derive
    return {
        # The same request again names the same copy.
        "copy_id": derive("copy", caller.tenant, request.disclosure_id, object_id)[:16].hex(),
        "locator_hash": store.keys.locator_hash(request.sink, locator),
        "encrypted_locator": store.keys.encrypt(locator),
        "stored_at": request.stored_at.get(object_id),
    }


def _view_rules(policy: Policy, name: str, token_key: bytes, window_id: str | None) -> Row:
    sink = policy.sinks[name]
    return {
        "fields": sink.fields,
        "redact": sink.payload == "redacted",
        "patterns": policy.redaction.in_force if sink.payload == "redacted" else {},
        "detector": sink.detector,
        "fallback": sink.fallback,
        "token_key": token_key.hex(),
        "window_id": window_id,
    }
