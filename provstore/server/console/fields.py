"""A form as its page describes it, and what was entered in it."""

import re
from base64 import b64decode
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from fastapi import Response

from provstore.errors import InvalidRequest
from provstore.server.console.visit import Fields, lines_of
from provstore.server.graph.connection import Row

# `people`, `lines` and `names` give lists; in `names` a comma separates too. A browser is told to
# keep nothing of `people` and `private`, which may hold a person's id or name.
Kind = Literal[
    "text", "private", "prose", "code", "people", "lines", "names", "date", "time", "number",
    "choice", "choices", "check", "file",
]  # fmt: skip


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    kind: Kind = "text"
    hint: str = ""
    required: bool = False
    options: Mapping[str, str] = field(default_factory=dict)
    usual: str = ""
    only_after: Sequence[str] = ()
    """The causes of refusal that it answers. Until one of them, it is not shown."""
    under: str = ""
    """The heading under which it is folded away, as few will need it."""

    def read(self, values: Sequence[str]) -> Any:
        text = values[-1].strip().replace("\r\n", "\n") if values else ""
        # A file comes as its name and its content.
        if not text or (self.kind == "file" and len(values) != 2):
            if self.required:
                what = "Tick this box to go on." if self.kind == "check" else "This is needed."
                raise InvalidRequest(what, field=self.name)
            return None
        match self.kind:
            case "people" | "lines" | "choices":
                return lines_of(values)
            case "names":
                return lines_of(re.split("[,;]", text))
            case "time":
                return f"{text}Z"
            case "check":
                return True
            case "file":
                return Upload(values[0], b64decode(text))
        return text


class Upload(NamedTuple):
    name: str
    content: bytes


class Entries(dict[str, Any]):
    """By field, and None where nothing was entered."""

    once: str
    """An id that is the same whenever this form is sent with these entries."""

    def only(self, *names: str) -> Row:
        return {name: self[name] for name in names if self.get(name) is not None}


class Done(NamedTuple):
    to: str
    said: str = ""
    """What was done. A form that only leads on to a dry run says nothing."""


@dataclass
class Form:
    title: str
    button: str
    act: Callable[[Entries], Awaitable[Done | Response]]
    intro: str = ""
    fields: Sequence[Field] = ()
    back: str = ""
    is_grave: bool = False
    template: str = "form"
    values: Row = field(default_factory=dict)

    def entries(self, typed: Fields) -> Entries:
        return Entries({each.name: each.read(typed.get(each.name, ())) for each in self.fields})


def as_options(names: Iterable[str]) -> dict[str, str]:
    return {str(name): str(name) for name in names}
