"""The answer to a request for access, and the list from which the team fetches the content."""

from dataclasses import replace

from fastapi import Response
from fastapi.responses import HTMLResponse

from provstore.model.access import Role
from provstore.model.base import checked
from provstore.model.subjects import AccessRequest, AnswerRequest
from provstore.server.console import selecting
from provstore.server.console.fields import Done, Entries, Field, Form
from provstore.server.console.markup import address
from provstore.server.console.routing import POLICY, form, page
from provstore.server.console.selecting import EXACT, ONE_PERSON, PERSON
from provstore.server.console.visit import Visit, download
from provstore.server.service.queries import access_reports, answer

_PERSON = [replace(PERSON, required=True), EXACT, ONE_PERSON]


@form("/answer", Role.PRIVACY)
async def prepare(visit: Visit) -> Form:
    async def act(entries: Entries) -> Done:
        ids = await selecting.chosen(visit, entries, must_be_known=True)
        terms = entries.only(*AnswerRequest.model_fields) | {"subject_ids": ids}
        request = checked(AnswerRequest, report_id=entries.once, **terms)
        made = await answer.make(*visit.asking, request)
        ready = {"answer": made.model_dump(), "reference": request.reference}
        return Done(await visit.keep_for("/answer/ready", **ready), "The answer is ready to send.")

    fields = [
        *_PERSON,
        Field("reference", "Request", hint="Its reference. A request for access is then answered."),
        Field("addressee", "Their name", "private", "It is printed on the answer."),
        Field("sender", "From", hint="Your organisation, and how to reach you."),
    ]
    intro = (
        "This makes one document for the person: what is held, where, why, from whom, until when "
        "and who received it. It leaves out other people's data. You send it yourself."
    )
    reference = visit.text("reference")
    back = address("/request", id=reference) if reference else address("/actions")
    return Form("Prepare an access answer", "Prepare the answer", act, intro, fields, back)


@page("/answer/ready", Role.PRIVACY)
async def ready(visit: Visit) -> Response:
    kept = await visit.kept()
    if not (shown := visit.text("as")):
        return await visit.page("answer", **kept)
    policy = {"content-security-policy": f"{POLICY}; style-src 'unsafe-inline'"}
    document = HTMLResponse(kept["answer"]["html"], headers=policy)
    return download(document, kept["answer"]["file_name"]) if shown == "file" else document


@form("/report", Role.PRIVACY)
async def report(visit: Visit) -> Form:
    async def act(entries: Entries) -> Response:
        ids = await selecting.chosen(visit, entries)
        request = checked(AccessRequest, subject_ids=ids, exact=entries["exact"])
        made = await access_reports.make(*visit.asking, request)
        content = Response(made.model_dump_json(indent=2), media_type="application/json")
        return download(content, f"internal-do-not-send-{made.made_at:%Y-%m-%d}.json")

    intro = (
        "For your team only: it says where each copy lies, so that the content can be fetched. It "
        "can show other people's records, so do not send it. The download is recorded."
    )
    return Form("Download the internal list", "Download", act, intro, _PERSON, address("/actions"))
