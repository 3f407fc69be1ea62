"""`provstore verify` and `declassify`."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from provstore.cli.commands.envelopes.record import NewId, ObjectId, print_envelope
from provstore.cli.common import Json, connect_and_name, print_fields, print_json

if TYPE_CHECKING:
    from provstore.model.events import Declassification, Verification

app = typer.Typer()

EventId = Annotated[
    str | None, Option(metavar="ID", help="An id for the event, which makes it safe to repeat.")
]


@app.command()
def verify(
    claim: Annotated[str, Argument(metavar="CLAIM")],
    authority: Annotated[str, Option(metavar="ID", help="What it was checked against.")],
    method: Annotated[str, Option(metavar="NAME", help="How it was checked.")],
    result: Annotated[str, Option(metavar="WORD", help="confirmed, refuted or inconclusive.")],
    integrity: Annotated[str, Option(metavar="LEVEL", help="ASSERTED or VERIFIED.")] = "VERIFIED",
    effective_at: Annotated[str | None, Option(metavar="TIME", help="Now, if left out.")] = None,
    object_id: NewId = None,
    event_id: EventId = None,
    as_json: Json = False,
) -> None:
    """Record an independent check of a claim. A confirmed claim gets a trusted child."""
    event = connect_and_name().verify(
        claim,
        authority,
        method,
        result.lower(),
        integrity=integrity.upper(),
        effective_at=effective_at,
        verification_id=event_id,
        envelope_id=object_id,
    )
    (print_json if as_json else _print_event)(event)


@app.command()
def declassify(
    original: ObjectId,
    method: Annotated[str, Option(metavar="NAME", help="A method of the policy.")],
    test_result: Annotated[str, Option(metavar="WORD", help="Of its test: passed or failed.")],
    object_id: NewId = None,
    event_id: EventId = None,
    as_json: Json = False,
) -> None:
    """Give an object a looser child, by a method of the policy."""
    event = connect_and_name().declassify(
        original, method, test_result.lower(), declassification_id=event_id, envelope_id=object_id
    )
    (print_json if as_json else _print_event)(event)


def _print_event(event: "Verification | Declassification") -> None:
    print_fields({name: value for name, value in event if name != "envelope" and value is not None})
    if event.envelope:
        print()
        print_envelope(event.envelope)
