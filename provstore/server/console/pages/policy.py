"""The policy in force, what another would change, and the diagnostic windows that it allows."""

from fastapi import Response

from provstore.errors import InvalidPolicy
from provstore.model.access import Caller, Role
from provstore.model.base import checked
from provstore.model.decisions import ReadingRequest, WindowRequest
from provstore.model.policy import ComparisonRequest, Policy
from provstore.recall.receipts import describe
from provstore.server.console.fields import Done, Entries, Field, Form, as_options
from provstore.server.console.markup import address
from provstore.server.console.routing import form, page
from provstore.server.console.visit import Visit, download
from provstore.server.service import policies
from provstore.server.service.browsing import records
from provstore.server.service.decisions import diagnostics

SECRET_SECONDS = 300


def _diagnostic_sinks(policy: Policy, _: Caller) -> list[str]:
    return [name for name, sink in policy.sinks.items() if sink.diagnostic]


@page("/policy")
async def in_force(visit: Visit) -> Response:
    policy = visit.store.policy
    windows = await records.open_windows(*visit.asking) if visit.may("/window/close") else None
    sinks = [policies.sink_properties(name, sink) for name, sink in policy.sinks.items()]
    tables = policy.model_dump(mode="json", include={"declassification", "renewal"})
    named = {key: [each | {"name": name} for name, each in tables[key].items()] for key in tables}
    return await visit.page("policy", version=policy.version, sinks=sinks, windows=windows, **named)


@page("/receipt-key")
async def receipt_key(visit: Visit) -> Response:
    key = describe(visit.store.keys.receipt_key.public_key())
    content = Response(key.model_dump_json(indent=2), media_type="application/json")
    return download(content, "receipt-key.json")


@form("/policy/compare", Role.PRIVACY)
async def compare(visit: Visit) -> Form:
    async def act(entries: Entries) -> Done:
        try:
            policy = Policy.parse(entries["file"].content.decode("utf-8-sig"))
        except UnicodeError:
            raise InvalidPolicy("This is not UTF-8 text.", field="file") from None
        request = checked(ComparisonRequest, policy=policy, since=entries["since"])
        found = await policies.compare(*visit.asking, request)
        return Done(await visit.keep_for("/policy/compared", **found))

    fields = [
        Field("file", "Proposed policy", "file", "A TOML file.", required=True),
        Field("since", "Only decisions since", "time"),
    ]
    intro = "See which past decisions it would have made differently. The policy in force stays."
    return Form("Try another policy", "Compare", act, intro, fields, address("/policy"))


@page("/policy/compared", Role.PRIVACY)
async def compared(visit: Visit) -> Response:
    return await visit.page("compared", **await visit.kept())


@form("/window/open", Role.APPROVER, when=_diagnostic_sinks)
async def open_window(visit: Visit) -> Form:
    async def act(entries: Entries) -> Done:
        request = checked(WindowRequest, window_id=entries.once, **entries)
        await diagnostics.open_window(*visit.asking, request)
        return Done(address("/policy"), "The window is open.")

    sinks = as_options(_diagnostic_sinks(visit.store.policy, visit.caller))
    fields = [
        Field("sink", "Sink", "choice", required=True, options=sinks),
        Field("incident", "Incident", hint="Its reference.", required=True),
        Field("ends_at", "Ends at", "time", "Within the next 24 hours.", required=True),
    ]
    intro = "While it is open, the sink takes content, encrypted, and not only metadata."
    return Form("Open a diagnostic window", "Open it", act, intro, fields, address("/policy"))


@form("/window/close", Role.APPROVER, Role.PRIVACY, when=_diagnostic_sinks)
async def close_window(visit: Visit) -> Form:
    async def act(_: Entries) -> Done:
        await diagnostics.close_window(*visit.asking, visit.exactly("id"))
        return Done(address("/policy"), "The window is closed.")

    intro = "The sink takes no more content under it. What it has taken stays until it expires."
    return Form("Close the diagnostic window", "Close it", act, intro, back=address("/policy"))


@form("/window/read", Role.APPROVER, Role.PRIVACY, when=_diagnostic_sinks)
async def read_copy(visit: Visit) -> Form:
    async def act(entries: Entries) -> Done:
        request = checked(ReadingRequest, disclosure_id=entries.once, **entries)
        reading = await diagnostics.read(*visit.asking, request)
        if not (key := reading["encryption_key"]):
            return Done(address("/policy"), f"It may not be read: {reading['reason']}.")
        to = await visit.keep_for("/secret", SECRET_SECONDS, what="The copy's key", secret=key)
        return Done(to, "The reading is recorded.")

    fields = [Field("copy_id", "Copy", hint="Its id, as the trace gives it.", required=True)]
    intro = "This gives the key that decrypts it. The reading is recorded in your name."
    return Form("Read a diagnostic copy", "Give the key", act, intro, fields, address("/policy"))
