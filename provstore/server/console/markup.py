"""The templates, and what they need to show values. Everything that they print is escaped."""

import re
from datetime import UTC, datetime
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode

import jinja2

from provstore.drawing.colours import COLOURS
from provstore.model.cells import cell_text
from provstore.server.keys import PSEUDONYM

ROOT = "/console"

STYLE = (files(__package__) / "console.css").read_text("utf-8") + "".join(
    f".chip.{word} {{ color: {ink}; background: {ground}; }}\n"
    for word, (ink, ground) in COLOURS.items()
)

_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?(Z|\+00:00)")


def address(path: str, **parameters: Any) -> str:
    """Ids go after the `?`, since a browser would rewrite one such as `..` in a path."""
    return f"{ROOT}{path}?{urlencode(parameters, doseq=True)}" if parameters else ROOT + path


def _is_time(value: Any) -> bool:
    return isinstance(value, datetime) or (isinstance(value, str) and bool(_TIME.fullmatch(value)))


def _minute(time: datetime | str) -> str:
    text = time if isinstance(time, str) else time.astimezone(UTC).isoformat()
    return f"{text[:10]} {text[11:16]}"


def _counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
TEMPLATES.globals |= {"address": address}
TEMPLATES.filters |= {
    "minute": _minute,
    "counted": _counted,
    "cell_text": cell_text,
    "thousands": "{:,}".format,
    "words": lambda name: name.replace("_", " "),
}
TEMPLATES.tests |= {
    "time": _is_time,
    "coloured": lambda value: isinstance(value, str) and value in COLOURS,
    "pseudonym": lambda value: isinstance(value, str) and bool(PSEUDONYM.fullmatch(value)),
    "list": lambda value: isinstance(value, list),
}
