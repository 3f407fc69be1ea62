"""`provstore connectors`."""

from typing import TYPE_CHECKING

import typer

from provstore.cli.common import Json, as_text, connect, connect_and_name, print_json, print_records
from provstore.cli.sweep_steps import Copies, Sink, Statement, print_copies

if TYPE_CHECKING:
    from provstore.model.tasks import SinkCheck

app = typer.Typer()
connectors = typer.Typer(
    help="Check that each store shows what was written to it.", no_args_is_help=True
)
app.add_typer(connectors, name="connectors")

_COLUMNS = ("sink", "connector", "copies", "seen", "missing", "unaccounted", "last_seen_at")


@connectors.command()
def check(as_json: Json = False) -> None:
    """Try each connector without deleting. Exits 1 if one fails, or copies are missing."""
    checks = connect().check_connectors()
    if as_json:
        print_json({"sinks": checks})
    else:
        print_records(_COLUMNS, checks)
        for each in checks:
            if remarks := _remarks(each):
                print(f"\n{as_text(each.sink)}", *map(as_text, remarks), sep="\n  ")
    raise typer.Exit(any(each.is_at_fault for each in checks))


@connectors.command()
def unaccounted(sink: Sink, as_json: Json = False) -> None:
    """Print the copies that a sink's store does not show, for no known reason."""
    print_copies(connect().unaccounted(sink), as_json)


@connectors.command()
def attest(sink: Sink, statement: Statement, copies: Copies = None, as_json: Json = False) -> None:
    """Give your word that those copies are gone."""
    count = connect_and_name().attest_unaccounted(sink, statement, copies or None)
    print_json({"count": count}) if as_json else print(f"Copies attested: {count}.")


def _remarks(check: "SinkCheck") -> list[str]:
    remarks = [f"It reads {place}" for place in check.places] + check.notes
    if check.error:
        remarks.append(f"It cannot be used: {check.error}")
    elif check.read_now:
        remarks.append(f"It shows {check.shown_now} of the {check.read_now} newest copies.")
    elif check.connector == "worker" and not check.places:
        remarks.append("No worker has looked at this sink yet.")
    if check.missing or check.unaccounted:
        remarks.append(
            "Is that where the application writes, and are its locators spelt as the store has "
            "them? If so, see `provstore connectors unaccounted` and `attest`."
        )
    return remarks
