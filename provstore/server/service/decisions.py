"""Decisions, the copies registered with them, and diagnostic windows."""

from datetime import UTC, datetime, timedelta

from provstore.errors import Conflict, InvalidRequest, NotFound
from provstore.model.access import Caller, Role
from provstore.model.decisions import DecisionRequest, WindowRequest
from provstore.server.graph.connection import Row
from provstore.server.service import refusals
from provstore.server.service.digests import digest
from provstore.server.state import Store

LONGEST_WINDOW = timedelta(days=1)


async def decide(store: Store, caller: Caller, request: DecisionRequest) -> Row:
    """Shaped as `Decisions`. It is committed before it is returned."""
    caller.require(Role.WRITER)
    store.policy.sink(request.sink)
    given = parameters(store, caller, request)
    for reply in await store.graph.run("disclosure/decide", **given):
        by_id = {decision["object_id"]: decision for decision in reply["decisions"]}
        return {
            "disclosure_id": request.disclosure_id,
            "sink": request.sink,
            "purpose": request.purpose,
            "policy_version": store.policy.version,
            "decisions": [by_id[object_id] for object_id in request.object_ids],
            "view": _view_rules(store, caller, request, given["scope"], reply["window_id"]),
            "lease_until": reply["lease_until"],
        }
    raise Conflict(
        "This id belongs to a different request, or to one whose lease has ended.",
        remedy="Ask again under a new id.",
        field="disclosure_id",
    )


def parameters(store: Store, caller: Caller, request: DecisionRequest) -> Row:
    rows = [
        {"object_id": object_id, "copy": _copy(store, caller, request, object_id)}
        for object_id in sorted(set(request.object_ids))
    ]
    asked = {
        "caller": caller.name,
        "sink": request.sink,
        "purpose": request.purpose,
        "scope": store.keys.pseudonyms(caller.tenant, request.subject_ids),
        "observe_only": request.observe_only,
        "policy_version": store.policy.version,
    }
    places = [
        (row["object_id"], copy and copy["locator_hash"]) for row in rows for copy in [row["copy"]]
    ]
    return asked | {
        "tenant": caller.tenant,
        "disclosure_id": request.disclosure_id,
        "rows": rows,
        "digest": digest(asked, places),
        "lease_seconds": store.settings.write_lease_seconds,
    }


async def confirm_copies(store: Store, caller: Caller, copy_ids: list[str]) -> Row:
    return await _note_copies(store, caller, "disclosure/confirm_copies", copy_ids)


async def report_deleted(store: Store, caller: Caller, copy_ids: list[str]) -> Row:
    return await _note_copies(store, caller, "disclosure/report_deleted", copy_ids)


async def open_window(store: Store, caller: Caller, request: WindowRequest) -> Row:
    caller.require(Role.APPROVER)
    if not store.policy.sink(request.sink).diagnostic:
        raise InvalidRequest(f"{request.sink!r} is not a diagnostic sink.", field="sink")
    if not timedelta(0) < request.ends_at - datetime.now(UTC) <= LONGEST_WINDOW:
        raise InvalidRequest("A window must end in the next 24 hours.", field="ends_at")
    asked = request.model_dump(mode="json") | {"caller": caller.name}
    for row in await store.graph.run(
        "disclosure/open_window", tenant=caller.tenant, digest=digest(asked), **asked
    ):
        return dict(row["window"])
    raise refusals.reused("window_id")


def _copy(store: Store, caller: Caller, request: DecisionRequest, object_id: str) -> Row | None:
    if (locator := request.locators.get(object_id)) is None:
        return None
    derive = store.keys.derive
    return {
        # The same request again names the same copy.
        "copy_id": derive("copy", caller.tenant, request.disclosure_id, object_id)[:16].hex(),
        "locator_hash": derive("locator", caller.tenant, request.sink, locator)[:16].hex(),
        "encrypted_locator": store.keys.encrypt(locator),
    }


def _view_rules(
    store: Store, caller: Caller, request: DecisionRequest, scope: list[str], window_id: str | None
) -> Row:
    sink = store.policy.sinks[request.sink]
    return {
        "fields": sink.fields,
        "redact": sink.payload == "redacted",
        "patterns": store.policy.redaction.patterns,
        "detector": sink.detector,
        "fallback": sink.fallback,
        "token_key": store.keys.derive("tokens", caller.tenant, *scope).hex(),
        "window_id": window_id,
        "encryption_key": window_id and store.keys.derive("window", caller.tenant, window_id).hex(),
    }


async def _note_copies(store: Store, caller: Caller, statement: str, copy_ids: list[str]) -> Row:
    caller.require(Role.WRITER)
    rows = await store.graph.run(
        statement,
        tenant=caller.tenant,
        caller=caller.name,
        copy_ids=sorted(set(copy_ids)),
        recheck_days=store.settings.recheck_days,
    )
    if recalled_ids := [row["copy_id"] for row in rows if row["recalled"]]:
        store.work_is_due.set()
    if unknown := set(copy_ids).difference(row["copy_id"] for row in rows):
        raise NotFound(
            f"There is no copy {min(unknown)!r}. The {len(rows)} known ones were noted.",
            field="copy_ids",
        )
    return {"copy_ids": copy_ids, "recalled_ids": recalled_ids}
