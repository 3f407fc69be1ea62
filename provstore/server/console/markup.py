"""The templates, and what they need to show values. Everything that they print is escaped."""

import re
from datetime import UTC, date, datetime
from importlib.resources import files
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

import jinja2
from markupsafe import Markup, escape

from provstore.drawing.colours import COLOURS
from provstore.model.cells import cell_text
from provstore.server.console.wording import in_words
from provstore.server.keys import PSEUDONYM

ROOT = "/console"

STYLE = (files(__package__) / "console.css").read_text("utf-8") + "".join(
    f".chip.{word} {{ color: {ink}; background: {ground}; }}\n"
    for word, (ink, ground) in COLOURS.items()
)

_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?(Z|\+00:00)")
_HEADINGS = {
    "object_id": "Object", "object_ids": "Objects", "subject_id": "Id", "subject_ids": "Person",
    "sweep_id": "Sweep", "hold_id": "Hold", "other_hold_ids": "Also waits for",
    "reference": "Request", "days_left": "Time left", "requested_by": "By", "example_id": "Example",
    "review_on": "Review on", "transform": "Step", "source_principal": "Agent",
}  # fmt: skip
_KINDS = {
    "erase": "Erasure", "revoke": "Revocation", "supersede": "Supersession", "expire": "Expiry",
    "restrict": "Restriction", "withdraw": "Withdrawal", "reclassify": "Relabelling",
    "renew": "Renewal",
}  # fmt: skip


def address(path: str, /, **parameters: Any) -> str:
    """Ids go after the `?`, since a browser would rewrite one such as `..` in a path."""
    return with_parameters(ROOT + path, **parameters)


def with_parameters(to: str, /, **parameters: Any) -> str:
    """One that is None is left out."""
    parts = urlsplit(to)
    merged = parse_qs(parts.query) | parameters
    query = urlencode({name: each for name, each in merged.items() if each is not None}, doseq=True)
    return parts._replace(query=query).geturl()


def own_address(wanted: str) -> str:
    """An address that a browser has sent back must not lead out of the console."""
    return wanted if re.fullmatch(rf"{ROOT}(/[a-z-]+)*([?#][!-~]*)?", wanted) else ROOT


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def kind_in_words(kind: str) -> str:
    return _KINDS.get(kind, kind.capitalize())


def _heading(column: str) -> str:
    return _HEADINGS.get(column) or in_words(re.sub(r"_(at|on)$", "", column))


def _around(sentence: str, ids: list[str]) -> list[tuple[str, bool]]:
    """The sentence in parts, each with whether it is one of `ids`, which follow fixed words."""
    if not ids:
        return [(sentence, False)]
    either = "|".join(map(re.escape, sorted(ids, key=len, reverse=True)))
    pattern = rf"(?:(?<= of )|(?<= and )|(?<= at )|(?<= on ))({either})(?= \(| and |, which|\.$)"
    return [(part, bool(place % 2)) for place, part in enumerate(re.split(pattern, sentence))]


def _brief(id_: str) -> str:
    """An id that the store made up is told apart by its end."""
    return f"…{id_[-12:]}" if re.fullmatch(r"[0-9a-f-]{32,36}", id_) else id_


def _in_code(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _days_until(day: date | str) -> int:
    return (date.fromisoformat(str(day)) - datetime.now(UTC).date()).days


def _is_time(value: Any) -> bool:
    return isinstance(value, datetime) or (isinstance(value, str) and bool(_TIME.fullmatch(value)))


def _minute(time: datetime | str) -> str:
    text = time if isinstance(time, str) else time.astimezone(UTC).isoformat()
    return f"{text[:10]} {text[11:16]}"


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
    "counted": counted,
    "heading": _heading,
    "kind": kind_in_words,
    "as_they_are": lambda names: {name: name for name in names},
    "around": _around,
    "brief": _brief,
    "in_code": _in_code,
    "days_until": _days_until,
    "cell_text": cell_text,
    "thousands": "{:,}".format,
    "words": lambda name: name.replace("_", " "),
}
TEMPLATES.tests |= {
    "time": _is_time,
    "day": lambda value: bool(re.fullmatch(r"\d{4}-\d\d-\d\d", value)),
    "coloured": lambda value: isinstance(value, str) and value in COLOURS,
    "pseudonym": lambda value: isinstance(value, str) and bool(PSEUDONYM.fullmatch(value)),
    "list": lambda value: isinstance(value, list),
}
