"""The flags for labels, for every command that takes them."""

from typing import Annotated

from typer import Option

from provstore.errors import InvalidRequest

Sensitivity = Annotated[
    str | None,
    Option("--sensitivity", metavar="LEVEL", help="PUBLIC, INTERNAL, PERSONAL or RESTRICTED."),
]
Integrity = Annotated[
    str | None, Option("--integrity", metavar="LEVEL", help="UNTRUSTED, ASSERTED or VERIFIED.")
]
Purposes = Annotated[
    list[str] | None,
    Option("--purpose", metavar="NAME", help="What it may be used for; repeat it, or give '*'."),
]
NoPurposes = Annotated[bool, Option("--no-purposes", help="It may be used for nothing.")]
Sinks = Annotated[
    list[str] | None,
    Option("--sink", metavar="NAME", help="A sink or group that may see it; repeat it, or '*'."),
]
NoSinks = Annotated[bool, Option("--no-sinks", help="No sink may see it.")]
Subjects = Annotated[
    list[str] | None, Option("--subject", metavar="ID", help="Whose data it is; repeat for more.")
]
Mentions = Annotated[
    list[str] | None, Option("--mentions", metavar="ID", help="Someone else whom it names.")
]
Canaries = Annotated[
    list[str] | None, Option("--canary", metavar="ID", help="A synthetic marker that it holds.")
]
RetentionDays = Annotated[
    float | None, Option("--retention-days", metavar="DAYS", help="Expire this long from now.")
]
ExpiresAt = Annotated[
    str | None,
    Option("--expires-at", metavar="TIME", help="Expire then, as in 2030-01-31T12:00:00Z."),
]


def name_set(
    names: list[str] | None, empty: bool, flag: str, *, required: bool = False
) -> list[str] | None:
    """The set that `--FLAG` or `--no-FLAGs` gives; None, which inherits, if neither is given."""
    if names and empty:
        raise InvalidRequest(f"--{flag} and --no-{flag}s contradict each other.")
    if required and not (names or empty):
        remedy = f"Give --{flag} NAME, --{flag} '*' for any, or --no-{flag}s."
        raise InvalidRequest(f"A source needs its {flag}s.", remedy=remedy)
    return [] if empty else names or None
