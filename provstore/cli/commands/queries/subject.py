"""`provstore subject`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from provstore.cli import naming
from provstore.cli.common import Json, as_text, connect, print_fields, print_json, print_table
from provstore.cli.sweep_steps import Reference

if TYPE_CHECKING:
    from provstore.model.subjects import AccessItem

app = typer.Typer()
subject = typer.Typer(
    help="Report on a person's data, answer them, link their ids, or readmit them.",
    no_args_is_help=True,
)
app.add_typer(subject, name="subject")

_Ids = Annotated[list[str], Argument(metavar="SUBJECT_ID", help="One person's ids.")]
_Person = Annotated[str, Argument(metavar="SUBJECT_ID", help="The person's lasting id.")]
_Aliases = Annotated[list[str], Argument(metavar="ALIAS", help="Their other ids.")]
_ITEM = ("status", "source_principal", "purposes", "expires_at", "held", "concerns_others")
_COPY = ("sink", "locator", "purpose", "state", "expires_at")
_DELIVERY = ("sink", "operator", "region", "purpose", "count", "last_at")


@subject.command()
def access(
    ids: _Ids, reference: Reference = None, exact: naming.Exact = False, as_json: Json = False
) -> None:
    """List what is held on a person, with each copy's locator, for the privacy team.

    `subject answer` makes what can be sent. The request is recorded. Exits 1 if nothing is held.
    """
    report = connect().access_report(ids, reference=reference, exact=exact)
    if as_json:
        print_json(report)
    else:
        print_fields({name: getattr(report, name) for name in ("report_id", "made_at")})
        for note in naming.notes(report, report.subject_ids):
            print(note)
        _section("Objects", _ITEM, [(item, item) for item in report.items])
        _section("Copies", _COPY, [(i, copy) for i in report.items for copy in i.copies])
        _section("Recipients", _DELIVERY, [(i, to) for i in report.items for to in i.recipients])
    raise typer.Exit(not report.items)


@subject.command()
def answer(
    ids: _Ids,
    out: Annotated[
        Path | None,
        Option("--out", "-o", dir_okay=False, help="An .html file; standard output if left out."),
    ] = None,
    reference: Reference = None,
    addressee: Annotated[str | None, Option(help="The person's name, to print.")] = None,
    sender: Annotated[str | None, Option(help="Who answers, and how to reach them.")] = None,
    exact: naming.Exact = False,
) -> None:
    """Write the answer to a request for access: one HTML document to send or print.

    The request is recorded. Exits 1 if nothing is held, which the document then says.
    """
    # Checked first, since a recorded answer counts as given.
    if out and out.suffix.lower() not in (".html", ".htm"):
        hint = "the answer is HTML, so name an .html file; a browser can print that as PDF"
        raise typer.BadParameter(hint, param_hint="--out")
    if out and not out.parent.is_dir():
        raise typer.BadParameter("there is no such folder", param_hint="--out")
    made = connect().access_answer(
        ids, reference=reference, addressee=addressee, sender=sender, exact=exact
    )
    (out.write_bytes if out else sys.stdout.buffer.write)(made.html.encode())
    for note in naming.notes(made):
        print(note, file=sys.stderr)
    raise typer.Exit(not made.record_count)


@subject.command()
def link(person: _Person, aliases: _Aliases, as_json: Json = False) -> None:
    """Record that ids are one person. Whatever names one of them then takes all."""
    linked = connect().link(person, *aliases)
    print_json(linked) if as_json else print_fields(linked.model_dump())


@subject.command()
def unlink(person: _Person, aliases: _Aliases, as_json: Json = False) -> None:
    """Undo a wrong link. Holds and sweeps that it has extended stay on both sides."""
    left = connect().unlink(person, *aliases)
    print_json(left) if as_json else print_fields(left.model_dump())


@subject.command()
def readmit(ids: _Ids, as_json: Json = False) -> None:
    """Let new data about an erased person in again. What was erased stays erased."""
    done = connect().readmit(ids)
    print_json(done) if as_json else print(f"Readmitted {as_text(done.subject_ids)}.")


def _section(title: str, columns: tuple[str, ...], rows: list[tuple["AccessItem", Any]]) -> None:
    if rows:
        print(f"\n{title}")
        print_table(
            ("object_id", *columns),
            ([item.object_id, *(getattr(part, name) for name in columns)] for item, part in rows),
        )
