"""A step in one request: record its inputs, decide, and record its outputs."""

from functools import partial

from provstore.errors import InactiveParent, SubjectBlocked, UnknownParent
from provstore.model.access import Caller, Role
from provstore.model.envelopes import EnvelopeRequest
from provstore.model.steps import CopyLookup, StepRequest
from provstore.server.graph.connection import Row
from provstore.server.service import decisions, recording
from provstore.server.state import Store


async def take(store: Store, caller: Caller, request: StepRequest) -> Row:
    """Shaped as `Step`. Inputs that are refused do not stop the denial from being recorded."""
    caller.require(Role.WRITER)
    for asked in request.decisions:
        store.policy.sink(asked.sink)
    _, refusal = await _record(store, caller, request.inputs)
    disclosures = [await decisions.decide(store, caller, asked) for asked in request.decisions]
    released = all(
        asked.observe_only or all(one["decision"] == "ALLOW" for one in disclosure["decisions"])
        for asked, disclosure in zip(request.decisions, disclosures, strict=True)
    )
    outputs: list[Row] = []
    if released and not refusal:
        outputs, refusal = await _record(store, caller, request.outputs)
    return {"disclosures": disclosures, "outputs": outputs, "refusal": refusal}


async def look_up_copies(store: Store, caller: Caller, request: CopyLookup) -> Row:
    """Shaped as `CopyStandings`."""
    caller.require(Role.WRITER)
    store.policy.sink(request.sink)
    hashed = partial(store.keys.locator_hash, request.sink)
    places = [
        {"object_id": copy.object_id, "locator_hash": hashed(copy.locator)}
        for copy in request.copies
    ]
    (reply,) = await store.graph.run(
        "disclosure/find_copies", tenant=caller.tenant, sink=request.sink, places=places
    )
    return {"standings": reply["standings"]}


async def _record(
    store: Store, caller: Caller, rows: list[EnvelopeRequest]
) -> tuple[list[Row], Row | None]:
    try:
        return (await recording.record(store, caller, rows) if rows else []), None
    except (InactiveParent, SubjectBlocked, UnknownParent) as refusal:
        refusal.row = None
        return [], refusal.to_problem()
