"""PROV out and in."""

from base64 import b64decode, b64encode
from pathlib import PurePath

from fastapi import Response
from fastapi.responses import StreamingResponse

from provstore.model.access import Role
from provstore.model.base import checked
from provstore.model.exchange import ExportRequest, Format, ImportReport, ImportRequest
from provstore.model.labels import Integrity, Sensitivity
from provstore.model.queries import assigned
from provstore.server.console import selecting
from provstore.server.console.fields import Done, Entries, Field, Form, as_options
from provstore.server.console.markup import address, counted
from provstore.server.console.routing import form
from provstore.server.console.selecting import EXACT, OBJECTS, PEOPLE
from provstore.server.console.visit import Visit, download
from provstore.server.service import subjects
from provstore.server.service.exchange import exports, imports

_DIRECTIONS = {
    "family": "What was made from them, and all that it came from",
    "ancestors": "What they came from",
    "descendants": "What was made from them",
}


@form("/export", Role.PRIVACY)
async def export(visit: Visit) -> Form:
    async def act(entries: Entries) -> Response:
        subject_ids = await selecting.chosen(visit, entries)
        subjects.refuse_naming(subject_ids, recipient=entries["recipient"])
        terms = entries.only(*ExportRequest.model_fields) | {"subject_ids": subject_ids}
        request = checked(ExportRequest, **terms, pseudonyms=not entries["nameless"])
        chunks = await exports.export(*visit.asking, request)
        content = StreamingResponse(chunks, media_type=request.format.media_type)
        return download(content, f"provenance.{request.format.extension}")

    fields = [
        PEOPLE,
        EXACT,
        OBJECTS,
        Field("run_id", "Run"),
        Field("direction", "With the objects", "choice", "", True, _DIRECTIONS, usual="family"),
        Field("format", "Format", "choice", "", True, as_options(Format), usual="json"),
        Field("since", "Only what changed since", "time"),
        Field("recipient", "Recipient", hint="Later sweeps will list them, or ask them to delete."),
        Field("nameless", "Leave out people's pseudonyms", "check"),
    ]
    intro = (
        "Name people, objects or a run, or nothing for the whole tenant. The export is recorded "
        "as a disclosure."
    )
    return Form("Export PROV", "Download", act, intro, fields, address("/actions"))


@form("/import", Role.PRIVACY)
async def import_(visit: Visit) -> Form:
    async def act(entries: Entries) -> Done:
        file = entries["file"]
        format_ = Format.named(entries["format"] or PurePath(file.name).suffix or file.name)
        terms = entries.only(*ImportRequest.model_fields)
        request = checked(ImportRequest, **terms | {"identities": assigned(entries["who"] or ())})
        rehearsal = request.model_copy(update={"dry_run": True})
        report = await imports.import_document(*visit.asking, rehearsal, file.content, format_)
        to = await visit.keep_for(
            "/import/plan",
            request=request.model_dump(mode="json", exclude_defaults=True),
            content=b64encode(file.content).decode(),
            report=report.model_dump(mode="json"),
            edit=visit.here(),
        )
        return Done(to)

    levels = Integrity if visit.caller.has(Role.AUTHORITY) else [Integrity.UNTRUSTED]
    rarely = "More"
    fields = [
        Field("file", "Document", "file", "Up to 1 MB. The command line takes larger ones.", True),
        Field("sensitivity", "Sensitivity", "choice", options=as_options(Sensitivity)),
        Field("purposes", "Purposes", "names", "With commas between them; * is all."),
        Field("allowed_sinks", "Sinks", "names", "The same."),
        Field("retention_days", "Days to keep", "number"),
        Field("subject_ids", "About", "people", PEOPLE.hint),
        Field("integrity", "Integrity", "choice", options=as_options(levels), under=rarely),
        Field("format", "Format", "choice", options=as_options(Format), under=rarely),
        Field("who", "Who the sender's pseudonyms are", "people", "As pseudonym=id.", under=rarely),
        Field("keep", "Attributes to keep", "lines", "One to a line.", under=rarely),
    ]
    intro = (
        "The labels are for entities that bring none of their own. A dry run comes first, and "
        "changes nothing."
    )
    return Form("Import PROV", "Dry run", act, intro, fields, address("/actions"))


@form("/import/plan", Role.PRIVACY)
async def confirm_import(visit: Visit) -> Form:
    kept = await visit.kept()
    plan = ImportReport(**kept["report"])

    async def act(_: Entries) -> Done:
        request, content = ImportRequest(**kept["request"]), b64decode(kept["content"])
        report = await imports.import_document(*visit.asking, request, content, plan.format)
        said = f"The import added {counted(report.envelopes_created, 'object')}."
        return Done(address("/search"), said)

    values = {"report": kept["report"]}
    is_grave = bool(plan.changes)
    return Form("Import PROV", "Import now", act, "", [], kept["edit"], is_grave, "import", values)
