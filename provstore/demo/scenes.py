"""What the story is told in. The command line decides how each part looks."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from provstore.model.envelopes import Envelope


class Heading(NamedTuple):
    text: str


class Quote(NamedTuple):
    """Content, or the store's own words."""

    text: str


class Rows(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]


class Family(NamedTuple):
    root: Envelope
    descendants: Sequence[Envelope]


Part: TypeAlias = Heading | Quote | Rows | Family | str
