"""Dates and times as people type them. One that can be read in two ways is refused."""

import contextlib
import re
from datetime import UTC, datetime, timedelta, timezone
from enum import StrEnum

from dateutil import parser


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"


class AmbiguousDate(ValueError):
    """Day and month could each be the other."""


# Whatever the text leaves out is taken from these, so the two readings then differ.
_DEFAULTS = (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC))
_YEAR_FIRST = re.compile(r"\d{4}\D|\d{8}")


def read_time(text: str, order: DateOrder | None) -> datetime:
    """The time in its own offset, or in UTC if it names none. Raises ValueError with the cause."""
    if _YEAR_FIRST.match(text):
        day_first = [False]
    else:
        day_first = [order is DateOrder.DMY] if order else [True, False]
    readings = {_whole_date(text, first) for first in day_first}
    if len(readings) > 1:
        either = " or ".join(f"{time.day} {time:%B %Y}" for time in sorted(readings))
        raise AmbiguousDate(f"{text!r} could be {either}; put the year first.")
    _require_order(text, reading := readings.pop(), order)
    return reading


def _whole_date(text: str, day_first: bool) -> datetime:
    with contextlib.suppress(ValueError, OverflowError):
        one, other = (
            parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone)
            for default in _DEFAULTS
        )
        if one == other:
            return one
    raise ValueError(f"{text!r} is not a whole date in English; write it as 2027-01-31.")


def _require_order(text: str, reading: datetime, order: DateOrder | None) -> None:
    """The parser swaps the parts of a date that does not fit the order it was given."""
    if order and (numbers := re.match(r"(\d{1,2})[-/.](\d{1,2})[-/.]\d", text)):
        day = int(numbers[1 if order is DateOrder.DMY else 2])
        if day != reading.day:
            raise ValueError(f"{text!r} is not a date in the order {order}.")


def _zone(name: str | None, offset: int | None) -> timezone:
    if offset is None and name is not None:
        raise ValueError("the name of a time zone is ambiguous")
    return timezone(timedelta(seconds=offset or 0))
