"""A spreadsheet of requests: every row is tried first, and none is logged until all would be."""

import asyncio
from pathlib import Path
from tempfile import NamedTemporaryFile

from provstore import tables
from provstore.errors import InvalidDocument, LimitExceeded, ProvstoreError
from provstore.model.access import Role
from provstore.model.base import checked
from provstore.model.requests import NewRequest
from provstore.server.console import wording
from provstore.server.console.fields import Done, Entries, Field, Form
from provstore.server.console.markup import address, counted
from provstore.server.console.pages.requests import RIGHTS
from provstore.server.console.routing import form
from provstore.server.console.visit import Visit
from provstore.server.graph.connection import Row
from provstore.server.service import people
from provstore.server.service.sweeps.requests import cases

MOST_ROWS = 1_000

_COLUMNS = {
    "reference": ["ref", "request", "request id", "request number", "ticket", "case"],
    "person": ["subject", "subject id", "person id", "customer", "customer id", "user id", "email"],
    "right": ["type", "request type"],
    "regulation": ["law"],
    "received_on": ["received", "date received", "date"],
    "deadline": ["due", "due date"],
}
_OTHER_NAMES = {
    **dict.fromkeys(["erase", "delete", "deletion"], "erasure"),
    **dict.fromkeys(["correct", "correction"], "rectification"),
    **dict.fromkeys(["opt out", "optout"], "opt-out"),
    "restrict": "restriction",
    "object": "objection",
}
_ORDERS = {"dmy": "Day first, as 31/01/2027", "mdy": "Month first, as 01/31/2027"}
_HIDDEN = {"skip": "Leave them out", "include": "Log them too"}
_AFTER_A_MISTAKE = [InvalidDocument.code]
_FIELDS = [
    Field("file", "List", "file", "CSV or Excel, up to 1 MB.", required=True),
    Field("right", "What they ask for", "choice", "For rows that do not say.", options=RIGHTS),
    Field("regulation", "Regulation", hint="For rows that do not say."),
    Field("date_order", "Dates", "choice", "If the year does not come first.", options=_ORDERS),
    Field("exact", "Take ids that only look like known ones as they are", "check"),
    Field("sheet", "Sheet", hint="If the workbook has several.", only_after=_AFTER_A_MISTAKE),
    Field("hidden_rows", "Hidden rows", "choice", options=_HIDDEN, only_after=_AFTER_A_MISTAKE),
    Field("encoding", "Encoding", hint="Such as cp1250.", only_after=_AFTER_A_MISTAKE),
]
_LABELS = {name: wording.in_words(name) for name in _COLUMNS} | {"subject_ids": "Person"}
_LABELS |= {"date_order": "Dates"}


@form("/requests/upload", Role.PRIVACY)
async def upload(visit: Visit) -> Form:
    async def act(entries: Entries) -> Done:
        table = await asyncio.to_thread(_read, entries)
        if not table.rows:
            raise InvalidDocument("The list has no rows below its header.", field="file")
        if len(table.rows) > MOST_ROWS:
            raise LimitExceeded(f"A list may have {MOST_ROWS:,} rows.", remedy="Split it.")
        first_rows: dict[str, int] = {}
        rows = [await _tried(visit, row, entries, first_rows) for row in table.rows]
        listed = {"rows": rows, "ignored": table.ignored, "edit": visit.here()}
        return Done(await visit.keep_for("/requests/listed", **listed))

    intro = (
        "One row for each request, under the headings Reference, Person, Right, Regulation, "
        "Received on and Deadline. Only the first two are needed. You see the rows before any is "
        "logged."
    )
    return Form(
        "Upload a list of requests", "Check the list", act, intro, _FIELDS, address("/requests")
    )


@form("/requests/listed", Role.PRIVACY)
async def confirm(visit: Visit) -> Form:
    kept = await visit.kept()
    rows = kept["rows"]

    async def act(_: Entries) -> Done:
        if any(row["result"] == "refused" for row in rows):
            raise InvalidDocument("Some rows cannot be logged, so none was.")
        for row in rows:
            try:
                await cases.log(*visit.asking, NewRequest(**row["new"]), row["subject_ids"])
            except ProvstoreError as error:
                error.row, error.remedy = row["row"], "The rows above it were logged."
                raise
        return Done(address("/requests"), f"Logged {counted(len(rows), 'request')}.")

    button = f"Log {counted(len(rows), 'request')}"
    return Form("Check the list", button, act, back=kept["edit"], template="listed", values=kept)


def _read(entries: Entries) -> tables.Table:
    order = entries["date_order"]
    with NamedTemporaryFile() as file:
        file.write(entries["file"].content)
        file.flush()
        return tables.read_table(
            Path(file.name),
            _COLUMNS,
            required=["reference", "person"],
            date_order=tables.DateOrder(order) if order in _ORDERS else None,
            **entries.only("sheet", "hidden_rows", "encoding"),
        )


async def _tried(visit: Visit, row: tables.Row, usual: Entries, first_rows: dict[str, int]) -> Row:
    store, caller = visit.asking
    shown: Row = dict.fromkeys([*NewRequest.model_fields, "note"])
    shown |= {"row": row.number, "subject_ids": []}
    try:
        shown |= {"reference": row.text("reference"), "subject_ids": row.texts("person", ";|")}
        new = _request(row, usual)
        if (first := first_rows.setdefault(new.reference, row.number)) != row.number:
            raise row.mistake("reference", f"Row {first} has it too. Give each request its own.")
        exact = bool(usual["exact"])
        found = await people.find(store, store.graph, caller, shown["subject_ids"], exact=exact)
        request, is_new = await cases.rehearse(store, caller, new, shown["subject_ids"])
    except ProvstoreError as error:
        if error.status >= 500:
            raise
        error.row, error.remedy = None, "" if error.code == "near-match" else error.remedy
        said = wording.plain(error, _LABELS, shown["subject_ids"])
        note = ": ".join(filter(None, [said["place"], said["text"]]))
        return shown | {"result": "refused", "note": note}
    notes = ["Nothing is held under this id."] * bool(found.unmatched)
    notes += ["These ids are taken as one person's."] * (len(found.named) > 1)
    shown |= request.model_dump(mode="json", include=set(NewRequest.model_fields))
    result = "new" if is_new else "logged before"
    return shown | {"new": new.model_dump(mode="json"), "result": result, "note": " ".join(notes)}


def _request(row: tables.Row, usual: Entries) -> NewRequest:
    right = (row.text("right") or usual["right"] or "").casefold()
    if (right := _OTHER_NAMES.get(right, right)) not in RIGHTS:
        raise row.mistake("right", f"This must be one of {', '.join(RIGHTS)}.")
    if not row.texts("person", ";|"):
        raise row.mistake("person", "This is needed.")
    return checked(
        NewRequest,
        reference=row.text("reference"),
        right=right,
        regulation=row.text("regulation") or usual["regulation"],
        received_on=row.date("received_on"),
        deadline=row.date("deadline"),
    )
