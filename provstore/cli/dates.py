"""Dates and times that are typed after a flag."""

from datetime import date, datetime

from provstore.errors import InvalidRequest


def time_of(text: str | None, flag: str) -> datetime | None:
    from provstore.tables.times import read_time

    try:
        return None if text is None else read_time(text, None)
    except ValueError as error:
        raise InvalidRequest(str(error), field=flag) from None


def date_of(text: str | None, flag: str) -> date | None:
    return (moment := time_of(text, flag)) and moment.date()
