"""`provstore renew`."""

from typing import Annotated

import typer
from typer import Argument, Option

from provstore.cli import labels, naming, sweep_steps
from provstore.cli.common import Json, connect_and_name, print_json
from provstore.cli.sweep_steps import DryRun, Objects

app = typer.Typer()


@app.command()
def renew(
    basis: Annotated[str, Argument(metavar="BASIS", help="A `[renewal.NAME]` of the policy.")],
    subjects: labels.Subjects = None,
    objects: Objects = None,
    retention_days: Annotated[
        float | None, Option(metavar="DAYS", help="From now; the basis's most if left out.")
    ] = None,
    purposes: Annotated[
        list[str] | None, Option("--purpose", metavar="NAME", help="Only data for this purpose.")
    ] = None,
    exact: naming.Exact = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Keep data longer, with what was made from it and its copies.

    Exits 1 if nothing matched, or something that was named still ends sooner.
    """
    sweep = connect_and_name().renew(
        basis,
        subject_ids=subjects or [],
        object_ids=objects or [],
        retention_days=retention_days,
        purposes=purposes or [],
        exact=exact,
        dry_run=dry_run,
    )
    print_json(sweep) if as_json else sweep_steps.print_sweep(sweep)
    raise typer.Exit(sweep.state == "no_match" or sweep.left_envelope_count > 0)
