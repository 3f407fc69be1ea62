"""The services' errors, which are written for programmers, in an officer's words."""

import re
from collections.abc import Mapping, Sequence

from provstore import errors
from provstore.errors import ProvstoreError
from provstore.server.graph.connection import Row

_TITLES = {403: "This is not open to you", 404: "Not found", 413: "That is too large"}
_BUSY = "Wait a moment and try again. Nothing is done twice."
# In place of the usual remedies, which speak of tokens, headers and commands.
_REMEDIES = {
    errors.ProvstoreError.code: "Try again. If it fails again, tell whoever runs provstore.",
    errors.Forbidden.code: "An administrator can give you that role.",
    errors.NotFound.code: "Check the spelling, or search for it.",
    errors.NearMatch.code: "Use that id, or tick the box to go on with yours.",
    errors.InactiveParent.code: "Only objects that are in use can be taken.",
    errors.SubjectBlocked.code: "Their page says why, and what can be done.",
    errors.Overloaded.code: _BUSY,
    errors.Unavailable.code: _BUSY,
    "unknown-subject": "Check its spelling, or tick the box to go on with it.",
}
_FOR_PROGRAMS = re.compile(r"`provstore |PROVSTORE_|(?<![\w-])--[a-z]")
_CHECKERS_WORDS = {
    r"^(Input|String|List|Value) should\b": "This should",
    r"(?<=a valid date)( or datetime| in the format YYYY-MM-DD)?,.*": ", such as 2027-01-31.",
    r" after validation| \(\d+ more after this\.\)|, unable to parse[^.]*": "",
}


def plain(
    error: ProvstoreError, labels: Mapping[str, str] | None = None, ids: Sequence[str] = ()
) -> Row:
    """`labels` are those of the form's fields, and `ids` the people's ids that were typed in it."""
    labels = labels or {}
    remedy = error.remedy if error.remedy != error.usual_remedy else _REMEDIES.get(error.code, "")
    remedy = _REMEDIES.get(error.reason or "", remedy)
    remedy = re.sub(r"(?<![\w-])--([a-z-]+)", lambda found: _option(found, labels), remedy)
    for_people = [each for each in re.split(r"(?<=\.) ", remedy) if not _FOR_PROGRAMS.search(each)]
    detail = re.sub(r"(?<![\w-])--([a-z-]+)", lambda found: _option(found, labels), error.detail)
    detail = re.sub(r"\b[Ii]d (\d+) of \d+", lambda found: _typed(found, ids), detail)
    for pattern, words in _CHECKERS_WORDS.items():
        detail = re.sub(pattern, words, detail)
    text = " ".join([detail, *for_people]).strip()
    if not isinstance(error, errors.QueryRefused):  # which quotes the analyst's own Cypher
        text = re.sub(r"`([\w.-]+)`", lambda name: _label(name[1], labels), text)
    # A mistake in one line of a list is at `object_ids.3`.
    field = next((name for name in labels if f"{error.field}.".startswith(f"{name}.")), None)
    place = [f"Row {error.row}"] if error.row is not None else []
    place += [labels[field] if field else in_words(error.field)] if error.field else []
    return {
        "title": _TITLES.get(error.status, "That did not work"),
        "status": error.status,
        "place": ", ".join(place),
        "text": text,
        "field": field,
        "cause": error.reason or error.code,
    }


def in_words(name: str) -> str:
    return re.sub(r"[_.]", " ", name).capitalize()


def _label(name: str, labels: Mapping[str, str]) -> str:
    return f"“{labels[name]}”" if name in labels else name.replace("_", " ")


def _option(option: re.Match[str], labels: Mapping[str, str]) -> str:
    name = option[1].replace("-", "_")
    return f"`{name}`" if name in labels else option[0]


def _typed(place: re.Match[str], ids: Sequence[str]) -> str:
    return repr(ids[int(place[1]) - 1]) if 0 < int(place[1]) <= len(ids) else place[0]
