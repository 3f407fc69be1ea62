"""`provstore sweep`."""

from typing import Annotated

import typer
from typer import Argument, Option

from provstore.cli import labels, naming, sweep_steps
from provstore.cli.common import Json, connect, connect_and_name, print_json, print_records
from provstore.cli.sweep_steps import (
    WAIT_SECONDS,
    Copies,
    DryRun,
    Objects,
    Reason,
    Reference,
    Sink,
    Statement,
    SweepId,
    Wait,
    Yes,
)

app = typer.Typer()
sweep = typer.Typer(
    help="Revoke, restrict, withdraw, supersede or reclassify; follow and finish any sweep.",
    no_args_is_help=True,
)
app.add_typer(sweep, name="sweep")

_ObjectIds = Annotated[list[str], Argument(metavar="OBJECT_ID")]
_COLUMNS = ("sweep_id", "kind", "state", "started_at", "reference", "deadline")


@sweep.command()
def revoke(
    object_ids: Annotated[list[str] | None, Argument(metavar="OBJECT_ID")] = None,
    agent: Annotated[str | None, Option(metavar="NAME", help="All of an agent's work.")] = None,
    run: Annotated[str | None, Option(metavar="ID", help="All that one run made.")] = None,
    verification: Annotated[str | None, Option(metavar="ID", help="What it confirmed.")] = None,
    replacement: Annotated[
        str | None, Option(metavar="ID", help="The corrected object, which is spared.")
    ] = None,
    in_place: Annotated[
        bool | None,
        Option(
            "--in-place/--not-in-place", help="Whether the old copies now hold the replacement."
        ),
    ] = None,
    reason: Reason = None,
    reference: Reference = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    wait: Wait = WAIT_SECONDS,
    as_json: Json = False,
) -> None:
    """Recall wrong or poisoned material, what was made from it, and what it verified."""
    fields = {
        "object_ids": object_ids or [],
        "agent": agent,
        "run_id": run,
        "verification_id": verification,
        "replacement_id": replacement,
        "in_place": in_place,
        "reason": reason,
        "reference": reference,
    }
    sweep_steps.run("revoke", fields, dry_run=dry_run, yes=yes, wait=wait, as_json=as_json)


@sweep.command()
def restrict(
    subjects: labels.Subjects = None,
    objects: Objects = None,
    exact: naming.Exact = False,
    reason: Reason = None,
    reference: Reference = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Stop all use until `sweep lift`. Copies stay."""
    selected = {"subject_ids": subjects or [], "object_ids": objects or []}
    fields = selected | {"exact": exact, "reason": reason, "reference": reference}
    sweep_steps.run(
        "restrict", fields, dry_run=dry_run, yes=yes, wait=WAIT_SECONDS, as_json=as_json
    )


@sweep.command()
def withdraw(
    subject_ids: Annotated[list[str], Argument(metavar="SUBJECT_ID")],
    purposes: Annotated[
        list[str], Option("--purpose", metavar="NAME", help="A purpose; repeat for more.")
    ],
    exact: naming.Exact = False,
    reason: Reason = None,
    reference: Reference = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    wait: Wait = WAIT_SECONDS,
    as_json: Json = False,
) -> None:
    """Stop using a person's data, later data too, for these purposes until `sweep lift`.

    Copies that have no purpose left are deleted.
    """
    withdrawn = {"subject_ids": subject_ids, "purposes": purposes, "exact": exact}
    fields = withdrawn | {"reason": reason, "reference": reference}
    sweep_steps.run("withdraw", fields, dry_run=dry_run, yes=yes, wait=wait, as_json=as_json)


@sweep.command()
def supersede(
    object_ids: _ObjectIds,
    reason: Reason = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    wait: Wait = WAIT_SECONDS,
    as_json: Json = False,
) -> None:
    """Mark objects and their descendants stale, and clear them from indexes and caches."""
    fields = {"object_ids": object_ids, "reason": reason}
    sweep_steps.run("supersede", fields, dry_run=dry_run, yes=yes, wait=wait, as_json=as_json)


@sweep.command()
def reclassify(
    object_ids: _ObjectIds,
    sensitivity: labels.Sensitivity = None,
    integrity: labels.Integrity = None,
    purposes: labels.Purposes = None,
    no_purposes: labels.NoPurposes = False,
    sinks: labels.Sinks = None,
    no_sinks: labels.NoSinks = False,
    subjects: labels.Subjects = None,
    mentions: labels.Mentions = None,
    retention_days: labels.RetentionDays = None,
    expires_at: labels.ExpiresAt = None,
    reason: Reason = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    wait: Wait = WAIT_SECONDS,
    as_json: Json = False,
) -> None:
    """Tighten the labels of objects and their descendants; delete copies now out of bounds."""
    tighter = {
        "sensitivity": sensitivity,
        "integrity": integrity,
        "purposes": labels.name_set(purposes, no_purposes, "purpose"),
        "allowed_sinks": labels.name_set(sinks, no_sinks, "sink"),
        "subject_ids": subjects or [],
        "mentioned_ids": mentions or [],
        "retention_days": retention_days,
        "expires_at": expires_at,
    }
    fields = {"object_ids": object_ids, "labels": tighter, "reason": reason}
    sweep_steps.run("reclassify", fields, dry_run=dry_run, yes=yes, wait=wait, as_json=as_json)


@sweep.command("list")
def list_sweeps(
    unfinished: Annotated[bool, Option("--unfinished", help="Only those under way.")] = False,
    reference: Reference = None,
    limit: Annotated[int, Option(metavar="N", help="How many to show.")] = 100,
    as_json: Json = False,
) -> None:
    """Print sweeps, newest first."""
    found = connect().sweeps(unfinished=unfinished, reference=reference, limit=limit)
    if as_json:
        print_json(found)
        return
    print_records(_COLUMNS, found.sweeps)
    if found.truncated:
        print("There are more; raise --limit.")


@sweep.command()
def show(sweep_id: SweepId, as_json: Json = False) -> None:
    """Print what a sweep reached, how each sink stands, and what it waits for."""
    found = connect().get_sweep(sweep_id, impact=True)
    print_json(found) if as_json else sweep_steps.print_sweep(found)


@sweep.command("wait")
def wait_for(sweep_id: SweepId, wait: Wait = WAIT_SECONDS, as_json: Json = False) -> None:
    """Follow a sweep. Exits 1 unless it ends complete."""
    client = connect()
    sweep_steps.conclude(client, client.get_sweep(sweep_id), wait, as_json)


@sweep.command()
def lift(sweep_id: SweepId, as_json: Json = False) -> None:
    """End a restriction or a withdrawal. What other sweeps have done stays."""
    client = connect_and_name()
    sweep_steps.conclude(client, client.lift(sweep_id), 0, as_json)


@sweep.command()
def recheck(sweep_id: SweepId, wait: Wait = WAIT_SECONDS, as_json: Json = False) -> None:
    """Read the stores again, and delete what is back. Also retries failures at once."""
    client = connect_and_name()
    sweep_steps.conclude(client, client.recheck(sweep_id), wait, as_json)


@sweep.command()
def attest(
    sweep_id: SweepId,
    sink: Sink,
    statement: Statement,
    copies: Copies = None,
    as_json: Json = False,
) -> None:
    """Give your word that the sweep's copies are gone, where no store can show it."""
    client = connect_and_name()
    sweep_steps.conclude(
        client, client.attest(sweep_id, sink, statement, copies or None), 0, as_json
    )


@sweep.command()
def copies(sweep_id: SweepId, as_json: Json = False) -> None:
    """Print where the copies that are still open are, so that a person can delete them."""
    sweep_steps.print_copies(connect().open_copies(sweep_id), as_json)


@sweep.command()
def notified(sweep_id: SweepId, sink: Sink, as_json: Json = False) -> None:
    """Record that a recipient has been told."""
    client = connect()
    sweep_steps.conclude(client, client.mark_notified(sweep_id, sink), 0, as_json)
