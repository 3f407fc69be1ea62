"""The other ways in which one value gets written, beyond those that folding makes equal."""

import html
import json
import re
from collections.abc import Iterator
from urllib.parse import quote

_LONGEST = 200
_DATE = re.compile(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)(?:[T ]\d\d:.*)?")
_AMOUNT = re.compile(r"-?(\d+)\.(\d+)")
_PHONE = re.compile(r"\(?[+0][\d ().-]{9,20}")
_NAME = re.compile(r"([^\W\d]\S*(?: [^\W\d]\S*){0,2}) ([^\W\d]\S*)")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)


def spellings(value: str) -> Iterator[str]:
    yield value
    yield json.dumps(value)[1:-1]
    if len(value) > _LONGEST:
        return
    yield from (quote(value, safe="", errors="replace"), quote(value, errors="replace"))
    yield from (html.escape(value), value.lower().translate(_UMLAUTS))
    if date := _DATE.fullmatch(value):
        yield from _dates(*map(int, date.groups()))
    elif amount := _AMOUNT.fullmatch(value):
        whole, fraction = amount[1], amount[2].rstrip("0")
        yield from (f"{whole}.{fraction}", f"{whole}.{fraction:0<2}")
    elif _PHONE.fullmatch(value) and len(digits := re.sub(r"\D", "", value)) >= 10:
        # The end of a telephone number is the same in its national and international forms.
        yield digits[-9:]
    elif name := _NAME.fullmatch(value):
        yield f"{name[2]}, {name[1]}"


def _dates(year: int, month: int, day: int) -> Iterator[str]:
    yield f"{year}-{month:02}-{day:02}"
    for first, second in ((day, month), (month, day)):
        yield from (f"{first:02}/{second:02}/{year}", f"{first}/{second}/{year}")
    ordinal = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}.get(day, "th")
    for name in (_MONTHS[month - 1], _MONTHS[month - 1][:3]):
        for written in (f"{day}", f"{day:02}", f"{day}{ordinal}", f"{day}{ordinal} of"):
            yield from (f"{written} {name} {year}", f"{name} {written}, {year}")
