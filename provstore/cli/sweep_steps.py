"""What the commands that start or show sweeps share: plan, confirm, follow, print."""

import sys
import time
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from provstore.cli import naming
from provstore.cli.common import (
    as_text,
    connect_and_name,
    print_fields,
    print_json,
    print_records,
)
from provstore.errors import Conflict, InvalidRequest

if TYPE_CHECKING:
    from provstore.client.sync_client import Client
    from provstore.model.sweeps import OpenCopy, SinkProgress, Sweep

SweepId = Annotated[str, Argument(metavar="SWEEP_ID")]
Objects = Annotated[
    list[str] | None, Option("--object", metavar="ID", help="An object; repeat for more.")
]
Reason = Annotated[str | None, Option(metavar="TEXT", help="Why. It must name no subject.")]
Reference = Annotated[str | None, Option(metavar="TEXT", help="The request's own number.")]
DryRun = Annotated[bool, Option("--dry-run", help="Show the plan and change nothing.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Act without asking.")]
Wait = Annotated[float, Option(metavar="SECONDS", min=0, help="How long to follow the deletions.")]
Sink = Annotated[str, Argument(metavar="SINK")]
Statement = Annotated[str, Option(metavar="TEXT", help="What was done, naming no subject.")]
Copies = Annotated[
    list[str] | None, Option("--copy", metavar="ID", help="Only this copy; repeat for more.")
]

WAIT_SECONDS = 60.0
_IDS_SHOWN = 10
_OUTCOMES = (
    "pending",
    "held",
    "failed",
    "unaccounted",
    "verified_absent",
    "never_found",
    "attested",
)
_FIELDS = (
    "kind",
    "state",
    "reference",
    "regulation",
    "received_on",
    "deadline",
    "reason",
    "purposes",
)


def run(
    kind: str, fields: dict[str, Any], *, dry_run: bool, yes: bool, wait: float, as_json: bool
) -> None:
    """Plan one sweep, ask, start it and follow it. Exits 1 unless it ends complete."""
    client = connect_and_name()
    plan = client.sweep(kind, dry_run=True, **fields)
    if dry_run:
        print_json(plan) if as_json else print_sweep(plan)
        raise typer.Exit(plan.state == "no_match")
    with redirect_stdout(sys.stderr):
        print_sweep(plan)
    confirm(f"{kind.capitalize()} {plan.envelope_count} objects?", yes=yes)
    conclude(client, start(client, plan, fields), wait, as_json)


def confirm(question: str, *, yes: bool) -> None:
    if not yes:
        print(f"\n{question} [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise InvalidRequest("Nothing was changed.", remedy="Answer yes, or pass --yes.")
    print(file=sys.stderr)


def start(client: "Client", plan: "Sweep", fields: dict[str, Any]) -> "Sweep":
    """A request that was made before resumes its sweep, and the stores are read once more."""
    if plan.reference:  # the server does both
        return client.sweep(plan.kind, **fields)
    sweep = client.sweep(plan.kind, sweep_id=plan.repeats, **fields)
    try:
        return client.recheck(sweep) if plan.repeats and sweep.is_read_by_server else sweep
    except Conflict:  # past the recheck window
        return sweep


def conclude(client: "Client", sweep: "Sweep", wait: float, as_json: bool) -> None:
    (sweep,) = follow(client, [sweep], wait)
    print_json(sweep) if as_json else print_sweep(sweep)
    raise typer.Exit(falls_short(sweep, wait))


def falls_short(sweep: "Sweep", wait: float) -> bool:
    return sweep.state == "no_match" or (wait > 0 and not sweep.settled)


def follow(client: "Client", sweeps: list["Sweep"], wait: float) -> list["Sweep"]:
    """Show progress until each sweep has ended or waits for a person, or the time is up."""
    deadline, pause, shown = time.monotonic() + wait, 0.05, ""
    while any(each.is_moving for each in sweeps) and time.monotonic() < deadline:
        time.sleep(pause := min(pause * 1.5, 2))
        sweeps = [client.get_sweep(each) if each.is_moving else each for each in sweeps]
        sinks = [sink for sweep in sweeps for sink in sweep.sinks]
        done = sum(sink.total - sink.open - sink.rechecking for sink in sinks)
        if (line := f"{done} of {sum(sink.total for sink in sinks)} copies cleared") != shown:
            print(shown := line, file=sys.stderr)
    return sweeps


def print_sweep(sweep: "Sweep") -> None:
    is_plan = sweep.state == "planned" or (sweep.state == "no_match" and sweep.impact)
    fields = {"sweep_id": None if is_plan else sweep.sweep_id}
    fields |= {name: getattr(sweep, name) for name in (*_FIELDS, "renewed_until", "completed_at")}
    counts = {"objects": str(sweep.envelope_count), "reopened": sweep.reopened}
    print_fields({name: value for name, value in (fields | counts).items() if value})
    if sweep.impact and sweep.envelope_count:
        print()
        print_fields({label: _some(ids) for label, ids in _impact(sweep).items()})
    print_sinks(sweep.sinks)
    if remarks := notes(sweep):
        print("", *remarks, sep="\n")


def print_sinks(sinks: Sequence["SinkProgress"]) -> None:
    if sinks:
        columns = ("sink", "connector", *_OUTCOMES)
        print()
        print_records(columns, sinks)


def print_copies(copies: Sequence["OpenCopy"], as_json: bool) -> None:
    if as_json:
        print_json({"copies": copies})
    else:
        print_records(("sink", "locator", "state", "copy_id", "last_error"), copies)


def _impact(sweep: "Sweep") -> dict[str, list[str]]:
    assert sweep.impact
    return {
        "reached": sweep.impact.object_ids,
        "held": sweep.impact.held_ids,
        **({"copies stay": sweep.impact.kept_ids} if sweep.rules.withdraws else {}),
        **({"also revoked": revoked} if (revoked := sweep.impact.revoked_ids) else {}),
        "to rebuild": sweep.impact.rebuild_ids,
        "others touched": sweep.impact.other_subject_ids,
        "no connector": sweep.impact.sinks_without_connector,
    }


def _some(ids: list[str]) -> list[str]:
    more = len(ids) - _IDS_SHOWN
    return ids if more <= 0 else [*ids[:_IDS_SHOWN], f"and {more} more (--json lists all)"]


def notes(sweep: "Sweep") -> list[str]:
    """Whatever a person should know or do. Subjects are named by their place in the request."""
    remarks = []
    if sweep.repeats:
        remarks.append(f"This was asked before, as sweep {sweep.repeats}.")
    if sweep.left_envelope_count and sweep.rules.renews:
        remarks.append(
            f"Objects that still end sooner: {sweep.left_envelope_count}. Each is out of use, or "
            "has a parent or a fixed limit that ends first; see `provstore explain`."
        )
    elif sweep.left_envelope_count:
        remarks.append(
            f"Objects left because they have other purposes too: {sweep.left_envelope_count}. "
            "`provstore sweep withdraw` stops a purpose for those, and for later data."
        )
    elif sweep.state == "no_match":
        remarks.append("Nothing matches. Check the spelling, and the token's tenant.")
    if sweep.kept_copies:
        remarks.append(f"Copies that stay for another purpose: {as_text(sweep.kept_copies)}.")
    if sweep.state != "no_match":
        remarks += naming.notes(sweep, sweep.subject_ids)
    if sweep.narrowed:
        remarks.append("This takes only part of the person's data; the rest stays.")
    if sweep.regulation and not sweep.deadline:
        remarks.append("No deadline is known for this regulation; give one.")
    if sweep.held_envelope_count:
        remarks.append(f"Objects under a hold, whose copies stay: {sweep.held_envelope_count}.")
    remarks += [f"{sink.sink}: {note}" for sink in sweep.sinks if (note := _sink_note(sink))]
    if unnotified := [each.sink for each in sweep.recipients if not each.notified]:
        remarks.append(f"Notify {as_text(unnotified)}, then run `provstore sweep notified`.")
    return remarks


def _sink_note(sink: "SinkProgress") -> str | None:
    if sink.unaccounted:
        remedy = "`provstore connectors check` tries the store; `sweep attest` takes your word."
        return f"{sink.unaccounted} unaccounted. {as_text(sink.last_error)} {remedy}"
    if sink.last_error:
        return as_text(sink.last_error)
    if sink.pending and sink.needs_person:
        return "Delete by hand what `provstore sweep copies` lists, then run `sweep attest`."
    if sink.pending and sink.connector == "worker":
        return "It waits for the application's worker."
    return None
