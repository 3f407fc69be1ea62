"""The words on each box."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, takewhile

from provstore.drawing.scene import Box, Fold, Surroundings
from provstore.model.envelopes import Envelope
from provstore.model.events import Verification
from provstore.model.labels import Status

_IRI = re.compile(r"([a-z][a-z0-9+.-]*://[^/]*/|urn:)(?P<rest>.+)")
# How much of what ids share is kept before the place where they differ.
_CONTEXT = 6


@dataclass(frozen=True)
class Card:
    style: str
    title: str
    detail: str
    tooltip: str
    leads_to: str
    section: str = ""
    chips: list[str] = field(default_factory=list)
    note: str = ""
    state: str = ""
    copies: str = ""


def card(box: Box, around: Surroundings) -> Card:
    if isinstance(box, Envelope):
        return _envelope(box, around.copies.get(box.object_id, ()))
    return _check(box) if isinstance(box, Verification) else _fold(box)


def fitted(text: str, columns: int) -> str:
    """Shortened in the middle, since ids often differ only at their ends."""
    text = printable(text)
    if _room(text, columns) == len(text):
        return text
    tail = _room(text[::-1], columns // 2)
    return f"{text[: _room(text, columns - columns // 2 - 1)]}…{text[-tail:]}"


def titles(ids: Collection[str], columns: int) -> dict[str, str]:
    """Ids that would look the same when shortened lose what they share instead."""
    shown = {id_: fitted(_last_part(id_, columns), columns) for id_ in ids}
    for _ in ids:
        alike = [id_ for id_ in ids if [*shown.values()].count(shown[id_]) > 1]
        if not (group := [id_ for id_ in alike if shown[id_] == shown[alike[0]]]):
            break
        shared = takewhile(lambda column: len(set(column)) == 1, zip(*group, strict=False))
        start = max(len([*shared]) - _CONTEXT, 0)
        shown |= {id_: fitted("…" * bool(start) + id_[start:], columns) for id_ in group}
    return shown


def _last_part(id_: str, columns: int) -> str:
    """An imported id is an IRI, whose start says only where it was minted."""
    if len(id_) <= columns or not (iri := _IRI.fullmatch(id_)):
        return id_
    return f"…{iri['rest'][1 - columns :]}"


def printable(text: str) -> str:
    """XML cannot hold some characters, and others would turn the text around them."""
    return "".join(character if character.isprintable() else "\ufffd" for character in text)


def _room(text: str, columns: int) -> int:
    widths = (1 + (unicodedata.east_asian_width(character) in "WF") for character in text)
    return sum(total <= columns for total in accumulate(widths))


def _envelope(envelope: Envelope, sinks: Sequence[str]) -> Card:
    step = envelope.transform or envelope.kind
    step = "junction" if envelope.kind == "junction" else step
    detail = f"{step} · {envelope.source_principal}"
    state = envelope.status if envelope.status is not Status.ACTIVE else "STALE" * envelope.stale
    kept = ", ".join(f"{count} in {sink}" for sink, count in sorted(Counter(sinks).items()))
    labels = ", ".join(filter(None, [envelope.sensitivity, envelope.integrity, state]))
    return Card(
        style="tombstone" if envelope.status is Status.ERASED else "envelope",
        title=envelope.object_id,
        detail=detail,
        tooltip=f"{envelope.object_id}: {detail}. {labels}." + (kept and f" Copies: {kept}."),
        leads_to=envelope.object_id,
        chips=[envelope.sensitivity, envelope.integrity],
        state=state,
        copies=f"{len(sinks):,} {'copy' if len(sinks) == 1 else 'copies'}" if sinks else "",
    )


def _check(event: Verification) -> Card:
    detail, note = f"{event.method} · {event.verifier}", f"against {event.authority_id}"
    return Card(
        style="check",
        title=event.result,
        detail=detail,
        note=note,
        tooltip=f"Verification {event.result} {note}: {detail}, {event.recorded_at:%Y-%m-%d}.",
        leads_to=event.authority_id,
    )


def _fold(fold: Fold) -> Card:
    title = f"+{fold.count:,} more {fold.what}{'s' * (fold.count != 1)}"
    detail = f"{fold.in_all:,} objects in all" if fold.in_all > fold.count else ""
    return Card("fold", title, detail, f"{title} of {fold.of}", fold.of, section=f"{fold.what}s")
