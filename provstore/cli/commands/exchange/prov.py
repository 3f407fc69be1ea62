"""`provstore export` and `provstore import`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from provstore.cli import labels
from provstore.cli.common import (
    Json,
    as_text,
    connect,
    connect_and_name,
    print_fields,
    print_json,
    print_table,
)
from provstore.cli.dates import time_of
from provstore.cli.sweep_steps import Yes, confirm
from provstore.errors import ProvstoreError

if TYPE_CHECKING:
    from provstore.model.exchange import ImportReport

app = typer.Typer()

_FORMATS = "json, turtle, trig, ntriples, jsonld, provn or xml"


@app.command()
def export(
    object_ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="The whole tenant if left out.")
    ] = None,
    format_: Annotated[
        str | None,
        typer.Option("--format", help=f"{_FORMATS}; by default as --out implies, or json."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option("--out", "--output", "-o", help="A file to write.")
    ] = None,
    direction: Annotated[
        str, typer.Option(help="The objects' `ancestors`, `descendants` or whole `family`.")
    ] = "family",
    subject: Annotated[list[str] | None, typer.Option(help="What is about this subject.")] = None,
    run: Annotated[str | None, typer.Option(help="What this run used and made.")] = None,
    since: Annotated[
        str | None, typer.Option(help="Only changes from this time on: 2027-01-31T09:00Z.")
    ] = None,
    pseudonyms: Annotated[bool, typer.Option(help="Write subjects' pseudonyms.")] = True,
    recipient: Annotated[
        str | None, typer.Option(help="Who gets it; sweeps will list them.")
    ] = None,
) -> None:
    """Write lineage and labels as W3C PROV."""
    scope: dict[str, Any] = {
        "direction": direction,
        "subject_ids": subject or None,
        "run_id": run,
        "since": time_of(since, "--since"),
        "pseudonyms": pseudonyms,
        "recipient": recipient,
    }
    with connect() as client:
        client.export_to(out or sys.stdout.buffer, object_ids or None, format=format_, **scope)


@app.command("import")
def import_(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="`-` is standard input.")],
    sensitivity: labels.Sensitivity = None,
    integrity: labels.Integrity = None,
    purposes: labels.Purposes = None,
    no_purposes: labels.NoPurposes = False,
    sinks: labels.Sinks = None,
    no_sinks: labels.NoSinks = False,
    subjects: labels.Subjects = None,
    mentions: labels.Mentions = None,
    canaries: labels.Canaries = None,
    retention_days: labels.RetentionDays = None,
    expires_at: labels.ExpiresAt = None,
    keep: Annotated[
        list[str] | None, typer.Option(help="An attribute to keep, such as prov:label.")
    ] = None,
    identity: Annotated[
        list[str] | None,
        typer.Option(metavar="PSEUDONYM=ID", help="Who one of the sender's pseudonyms is."),
    ] = None,
    format_: Annotated[
        str | None, typer.Option("--format", help=f"{_FORMATS}; by default as the extension says.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and write nothing.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Join W3C PROV files to the store's lineage, each one whole or not at all.

    The labels are for entities that bring none, as in a file from another system.
    If a file recalls or frees what is stored, the command shows its plan and asks.
    """
    options: dict[str, Any] = {
        "sensitivity": sensitivity,
        "integrity": integrity,
        "purposes": labels.name_set(purposes, no_purposes, "purpose"),
        "allowed_sinks": labels.name_set(sinks, no_sinks, "sink"),
        "subject_ids": subjects,
        "mentioned_ids": mentions,
        "canary_ids": canaries or None,
        "retention_days": retention_days,
        "expires_at": expires_at,
        "keep": keep,
        "identities": dict(pair.partition("=")[::2] for pair in identity or ()),
        "format": format_,
    }
    reports: list[tuple[Path, ImportReport]] = []
    try:
        with connect_and_name() as client:
            for file in files:
                content = sys.stdin.buffer.read() if file == Path("-") else file
                if not (yes or dry_run):
                    _ask(file, client.import_prov(content, dry_run=True, **options))
                report = client.import_prov(content, dry_run=dry_run, **options)
                reports.append((file, report))
    except ProvstoreError as error:
        error.field = ", ".join(filter(None, [str(files[len(reports)]), error.field]))
        raise
    finally:
        _print_reports(reports, as_json)


def _ask(file: Path, plan: "ImportReport") -> None:
    if plan.changes:
        with redirect_stdout(sys.stderr):
            _print_changes(plan)
        confirm(f"Follow the sender of {as_text(file)}?", yes=False)


def _print_changes(report: "ImportReport") -> None:
    print_table(
        ["change", "purpose", "objects", "of them ours", "copies to delete", "first objects"],
        [list(dict(change).values()) for change in report.changes],
    )


def _print_reports(reports: "list[tuple[Path, ImportReport]]", as_json: bool) -> None:
    if as_json and reports:
        print_json({"imports": [{"file": file} | dict(report) for file, report in reports]})
        return
    for number, (file, report) in enumerate(reports):
        print(end="\n" * bool(number))
        _print_report(file, report)


def _print_report(file: Path, report: "ImportReport") -> None:
    print(f"{as_text(file)}: {'dry run, nothing written' if report.dry_run else 'imported'}")
    counts = report.model_dump(exclude={"dry_run", "dropped_attributes", "notes", "changes"})
    shown = {name: value for name, value in counts.items() if value or name == "envelopes_created"}
    print_fields({name.replace("_", " "): value for name, value in shown.items()})
    if report.changes:
        print()
        _print_changes(report)
    for note in report.notes:
        print(f"\n{note.message} ({note.count})")
        print("\n".join(f"  {as_text(example)}" for example in note.examples))
    if report.dropped_attributes:
        print()
        print_table(["attribute dropped (see --keep)", "count"], report.dropped_attributes.items())
