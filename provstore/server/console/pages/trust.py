"""What gives an object its labels or loosens one: recording, verifying, declassifying, renewing."""

from fastapi import Response

from provstore.model.access import Caller, Role
from provstore.model.base import checked
from provstore.model.envelopes import EnvelopeRequest
from provstore.model.events import DeclassificationRequest, VerificationRequest
from provstore.model.labels import Integrity, Sensitivity
from provstore.model.policy import Policy
from provstore.model.queries import USUAL_ROWS
from provstore.model.sweeps import SweepRequest
from provstore.server.console.fields import Done, Entries, Field, Form, as_options
from provstore.server.console.markup import address, counted
from provstore.server.console.routing import form, page
from provstore.server.console.selecting import EXACT, OBJECTS, PEOPLE
from provstore.server.console.visit import Visit
from provstore.server.service.browsing import duties
from provstore.server.service.envelopes import events, writes
from provstore.server.service.sweeps import lifecycle

_RESULTS = {
    "confirmed": "Confirmed: the authority bears it out",
    "refuted": "Refuted: revoke whatever was trusted on it",
    "inconclusive": "Inconclusive",
}


@page("/quarantine", Role.PRIVACY, Role.VERIFIER)
async def quarantine(visit: Visit) -> Response:
    state = "refuted" if visit.text("refuted") else "waiting"
    limit = visit.rows_for("quarantine", USUAL_ROWS)
    objects, rows = await duties.quarantine(*visit.asking, state, limit)
    return await visit.page("quarantine", objects=objects, rows=rows, state=state)


@form("/verify", Role.VERIFIER)
async def verify(visit: Visit) -> Form:
    async def act(entries: Entries) -> Done:
        request = checked(VerificationRequest, verification_id=entries.once, **entries)
        (event,) = await events.verify(*visit.asking, [request], is_batch=False)
        return Done(address("/quarantine"), f"{request.claim_id} is recorded as {event['result']}.")

    levels = as_options(["VERIFIED", "ASSERTED"])
    fields = [
        Field("claim_id", "Claim", hint="The id of the object that you checked.", required=True),
        Field(
            "authority_id",
            "Authority",
            hint="The id of what you checked it against.",
            required=True,
        ),
        Field("method", "Method", hint="Such as register-lookup.", required=True),
        Field("result", "Result", "choice", required=True, options=_RESULTS),
        Field("integrity", "Trust that it earns", "choice", "", True, levels, usual="VERIFIED"),
    ]
    intro = (
        "Record a check against an authority that is independent of the claim. A confirmation "
        "makes a new, more trusted object. Nobody can verify what they recorded themselves."
    )
    return Form("Verify a claim", "Record the check", act, intro, fields, address("/quarantine"))


@form("/declassify", Role.APPROVER, when=lambda policy, _: policy.declassification)
async def declassify(visit: Visit) -> Form:
    async def act(entries: Entries) -> Done:
        request = checked(DeclassificationRequest, declassification_id=entries.once, **entries)
        (event,) = await events.declassify(*visit.asking, [request], is_batch=False)
        made = event["envelope"]["object_id"]
        return Done(address("/object", id=made), "This is the declassified object.")

    methods = {
        name: f"{name}: makes it {method.sensitivity}, if it passes the test {method.test}"
        for name, method in visit.store.policy.declassification.items()
    }
    fields = [
        Field("object_id", "Object", hint="Its id.", required=True),
        Field("method", "Method", "choice", required=True, options=methods),
        Field("test_result", "The test", "choice", "", True, as_options(["passed", "failed"])),
        Field("envelope_id", "Id of the new object", hint="If empty, one is made up."),
    ]
    intro = (
        "This makes a new object with looser labels, in your name. The original does not change."
    )
    return Form("Declassify", "Declassify", act, intro, fields, address("/actions"))


def _bases(policy: Policy, caller: Caller) -> dict[str, str]:
    return {
        name: f"{name}: up to {basis.maximum_days:g} days"
        for name, basis in policy.renewal.items()
        if caller.has(Role(basis.role))
    }


@form("/renew", when=_bases)
async def renew(visit: Visit) -> Form:
    async def act(entries: Entries) -> Done:
        request = checked(SweepRequest, kind="renew", sweep_id=entries.once, **entries)
        sweep = await lifecycle.start(*visit.asking, request)
        said = f"Renewed {counted(sweep.envelope_count, 'object')}."
        if sweep.left_envelope_count:
            said += f" Of those named, {sweep.left_envelope_count:,} will still expire sooner."
        to = address("/sweep", id=sweep.sweep_id) if visit.may("/sweep") else address("/actions")
        return Done(to, said)

    fields = [
        PEOPLE,
        EXACT,
        OBJECTS,
        Field("basis", "Basis", "choice", "", True, _bases(visit.store.policy, visit.caller)),
        Field("retention_days", "Days from now", "number", "If empty, all that the basis allows."),
        Field("purposes", "Purposes", "names", "Only the people's data that is in use for these."),
    ]
    intro = "Name people or objects. This never shortens a time, nor passes a sink's own limit."
    return Form("Keep data longer", "Renew", act, intro, fields, address("/actions"))


@form("/record", Role.WRITER, Role.AUTHORITY)
async def record(visit: Visit) -> Form:
    async def act(entries: Entries) -> Done:
        request = checked(
            EnvelopeRequest, **entries | {"object_id": entries["object_id"] or entries.once}
        )
        await writes.record(*visit.asking, [request], is_batch=False)
        return Done(address("/object", id=request.object_id), "The object is recorded.")

    derived = "It was made from other objects"
    levels = Integrity if visit.caller.has(Role.AUTHORITY) else [Integrity.UNTRUSTED]
    fields = [
        Field("object_id", "Id", hint="If empty, one is made up."),
        Field("subject_ids", "About", "people", PEOPLE.hint),
        Field("sensitivity", "Sensitivity", "choice", options=as_options(Sensitivity)),
        Field("integrity", "Integrity", "choice", options=as_options(levels)),
        Field("purposes", "Purposes", "names", "With commas between them; * is all."),
        Field("allowed_sinks", "Sinks", "names", "The same."),
        Field("retention_days", "Days to keep", "number"),
        Field("source_principal", "Supplied by", hint="If not by you."),
        Field("parent_ids", "Made from", "lines", OBJECTS.hint, under=derived),
        Field("transform", "Step", hint="Such as summarise.", under=derived),
    ]
    intro = (
        "For data that no application records, such as a register or a corrected address. The "
        "store keeps its labels, and never its content."
    )
    return Form("Record an object", "Record", act, intro, fields, address("/actions"))
