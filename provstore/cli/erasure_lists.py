"""A spreadsheet of erasure requests: one person to a row, and one sweep for each."""

import re
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any

import typer

from provstore.cli import sweep_steps
from provstore.cli.common import as_text, connect_and_name, print_json, print_table
from provstore.client.sync_client import Client
from provstore.errors import InvalidDocument, InvalidRequest, LimitExceeded
from provstore.model.sweeps import Sweep
from provstore.tables import Row, Table

# A bare `id` is left out: it may number the rows, and subject 1 would be erased.
ID_HEADERS = [
    *("subject", "data subject", "data subject id", "identifier", "other id", "alias", "aliases"),
    *("email", "email address", "email addresses", "phone", "phone number"),
    *(
        f"{who} {what}"
        for who in ("customer", "user", "account")
        for what in ("id", "no", "number")
    ),
    *(f"{who} email" for who in ("customer", "user", "subject")),
]
COLUMNS = {
    "reference": ["ref", "request", "request id", "request ref", "request reference", "ticket"],
    "regulation": ["law", "regime", "jurisdiction"],
    "received_on": ["received", "date", "date received", "received date", "request date"],
    "deadline": ["due", "due date", "due by", "due on"],
    "request_type": ["type", "kind", "right"],
}
_ERASURE = re.compile(r"eras|delet|forg[eo]t|remov|rtbf|\b17\b", re.IGNORECASE)
_OTHER_RIGHT = re.compile(
    r"access|know|rectif|correct|portab|export|object|restrict|opt.?out|sell", re.IGNORECASE
)


@dataclass
class Entry:
    row: int
    fields: dict[str, Any] | None  # None for a request of another kind
    plan: Sweep | None = None
    sweep: Sweep | None = None

    @property
    def latest(self) -> Sweep | None:
        return self.sweep or self.plan


def erase(
    table: Table, defaults: dict[str, Any], *, dry_run: bool, yes: bool, wait: float, as_json: bool
) -> None:
    client = connect_and_name()
    entries = _plan(client, table, defaults)
    if not dry_run:
        with redirect_stdout(sys.stderr):
            _print(entries, table)
        count = sum(entry.plan is not None for entry in entries)
        sweep_steps.confirm(f"Carry out these {count} erasures?", yes=yes)
        _carry_out(client, entries, wait)
    if as_json:
        rows = [{"row": entry.row, "sweep": entry.latest} for entry in entries]
        print_json({"rows": rows, "ignored_columns": table.ignored})
    else:
        _print(entries, table)
    waited = 0 if dry_run else wait
    raise typer.Exit(any(sweep_steps.falls_short(e.latest, waited) for e in entries if e.latest))


def _plan(client: Client, table: Table, defaults: dict[str, Any]) -> list[Entry]:
    """Every row is checked before any is acted on, and every mistake is told at once."""
    entries, mistakes = [], []
    for row in table.rows:
        try:
            fields = _request(row, defaults)
            plan = client.erase(dry_run=True, **fields) if fields else None
            entries.append(Entry(row.number, fields, plan))
        except (InvalidDocument, InvalidRequest, LimitExceeded) as error:
            place = ", ".join(filter(None, [f"row {row.number}", error.field]))
            mistakes.append(f"\n  {place}: {error.detail}")
    if mistakes:
        raise InvalidDocument(f"The file has mistakes:{''.join(mistakes)}\n")
    if not any(entry.plan for entry in entries):
        raise InvalidDocument("The file has no erasure request below its header.")
    return entries


def _request(row: Row, defaults: dict[str, Any]) -> dict[str, Any] | None:
    if "request_type" in row.cells and not _asks_for_erasure(row):
        return None
    subject_ids = [id_ for text in row.texts("subject_ids") for id_ in _addresses(text)]
    if not subject_ids:
        raise row.mistake("subject_ids", "It names nobody.")
    own = {
        "subject_ids": subject_ids,
        "reference": " ".join((row.text("reference") or "").split()),
        "regulation": row.text("regulation"),
        "received_on": row.date("received_on"),
        "deadline": row.date("deadline"),
    }
    return defaults | {name: value for name, value in own.items() if value}


def _asks_for_erasure(row: Row) -> bool:
    """Skipping an erasure and erasing someone who asked for access are both too bad to guess."""
    kind = row.text("request_type") or ""
    is_erasure, is_other = bool(_ERASURE.search(kind)), bool(_OTHER_RIGHT.search(kind))
    if is_erasure == is_other:
        raise row.mistake("request_type", "Write `erasure`, or one other right such as `access`.")
    return is_erasure


def _addresses(text: str) -> list[str]:
    """E-mail addresses hold no spaces, so spaces between them separate them."""
    return text.split() if all("@" in word for word in text.split()) else [text]


def _carry_out(client: Client, entries: list[Entry], wait: float) -> None:
    started: dict[str, Sweep] = {}
    for entry in entries:
        if entry.plan and entry.fields and (same := repr(entry.fields)) not in started:
            started[same] = sweep_steps.start(client, entry.plan, entry.fields)
    ended = dict(zip(started, sweep_steps.follow(client, [*started.values()], wait), strict=True))
    for entry in entries:
        entry.sweep = ended.get(repr(entry.fields))


def _print(entries: list[Entry], table: Table) -> None:
    columns = ["row", "reference", "deadline", "state", "objects", "copies", "open", "held"]
    is_plan = not any(entry.sweep for entry in entries)
    columns += ["to_rebuild", "others"] if is_plan else ["sweep_id"]
    print_table(columns, ([cells.get(name) for name in columns] for cells in map(_cells, entries)))
    for entry in entries:
        for note in sweep_steps.notes(entry.latest) if entry.latest else ["It is not an erasure."]:
            print(f"row {entry.row}: {note}")
    if table.ignored:
        print(f"Columns not read: {as_text(table.ignored)}. --id-column names those with ids.")


def _cells(entry: Entry) -> dict[str, Any]:
    if (sweep := entry.latest) is None:
        return {"row": entry.row, "state": "skipped"}
    return dict(sweep) | {
        "row": entry.row,
        "objects": sweep.envelope_count,
        "copies": sum(sink.total for sink in sweep.sinks),
        "open": sum(sink.open for sink in sweep.sinks),
        "held": sweep.held_envelope_count,
        "to_rebuild": sweep.impact and len(sweep.impact.rebuild_ids),
        "others": sweep.impact and len(sweep.impact.other_subject_ids),
    }
