"""`provstore hold`."""

import sys
from typing import Annotated

import typer
from typer import Argument, Option

from provstore.cli import labels, naming
from provstore.cli.common import Json, connect, connect_and_name, print_json, print_records
from provstore.cli.dates import date_of
from provstore.cli.sweep_steps import Objects

app = typer.Typer()
hold = typer.Typer(help="Place, list and release holds on deletion.", no_args_is_help=True)
app.add_typer(hold, name="hold")

_COLUMNS = ("hold_id", "ground", "owner", "review_on", "subject_ids", "object_ids", "released_at")


@hold.command()
def place(
    ground: Annotated[str, Option(metavar="TEXT", help="Why. It must name no subject.")],
    owner: Annotated[str, Option(metavar="NAME", help="Who answers for it.")],
    review_on: Annotated[str, Option(metavar="DATE", help="When to look at it again.")],
    subjects: labels.Subjects = None,
    objects: Objects = None,
    exact: Annotated[
        bool, Option("--exact", help="Also hold a subject id under which nothing is held yet.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Stop every deletion, expiry included, of this data and of what is made from it later."""
    placed = connect().hold(
        ground=ground,
        owner=owner,
        review_on=str(date_of(review_on, "--review-on")),
        subject_ids=subjects or [],
        object_ids=objects or [],
        exact=exact,
    )
    print_json(placed) if as_json else print_records(_COLUMNS, [placed])
    for note in naming.notes(placed):
        print(note, file=sys.stderr)
    if copy_ids := placed.unreported_copy_ids:
        print(
            f"A worker may have deleted these copies first: {', '.join(copy_ids)}", file=sys.stderr
        )
        raise typer.Exit(1)


@hold.command("list")
def list_holds(as_json: Json = False) -> None:
    """Print every hold, newest first."""
    holds = connect().holds()
    print_json({"holds": holds}) if as_json else print_records(_COLUMNS, holds)


@hold.command()
def release(hold_id: Annotated[str, Argument(metavar="HOLD_ID")], as_json: Json = False) -> None:
    """End a hold. The deletions that waited for it go ahead."""
    released = connect_and_name().release(hold_id)
    print_json(released) if as_json else print_records(_COLUMNS, [released])
