"""One row of a table, read by column name."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime

from provstore.errors import InvalidDocument
from provstore.tables.times import AmbiguousDate, DateOrder, read_time

_SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!|#+)")
_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
# The two ways of making a spreadsheet keep leading zeros.
_GUARDED_TEXT = re.compile(r"=\"(.*)\"|'(\+?\d+)")
_PLACEHOLDERS = {"-", "\u2013", "\u2014", "n/a"}


@dataclass(frozen=True, slots=True)
class Row:
    """Each reader gives None or [] for a blank cell or a column that the file lacks.

    Errors name the row and the column. Only dates and numbers are quoted in them.
    """

    number: int
    cells: dict[str, list[str]] = field(repr=False)
    date_order: DateOrder | None = None

    def text(self, column: str) -> str | None:
        values = set(self._values(column))
        if len(values) > 1:
            raise self.mistake(column, "Two columns hold this, and they differ.")
        return values.pop() if values else None

    def texts(self, column: str, separators: str = ",;|") -> list[str]:
        """The values of every column with this meaning, split at `separators` and line breaks."""
        pattern = f"[{re.escape(separators)}\r\n]"
        parts = (part for value in self._values(column) for part in re.split(pattern, value))
        return list(dict.fromkeys(filter(None, map(str.strip, parts))))

    def time(self, column: str) -> datetime | None:
        text = self.text(column)
        try:
            return None if text is None else read_time(text, self.date_order)
        except AmbiguousDate as error:
            raise self.mistake(column, f"{error} Or set --date-order.") from None
        except ValueError as error:
            raise self.mistake(column, str(error)) from None

    def date(self, column: str) -> date | None:
        time = self.time(column)
        return time and time.date()

    def quantity(self, column: str) -> float | None:
        text = self.text(column)
        if text is None:
            return None
        if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
            raise self.mistake(column, f"In {text!r} the mark could be for thousands or decimals.")
        if not re.fullmatch(r"[-+]?\d*[.,]?\d+", text):
            raise self.mistake(column, f"{text!r} is not a plain number.")
        return float(text.replace(",", "."))

    def mistake(self, column: str | None, cause: str) -> InvalidDocument:
        return InvalidDocument(cause, row=self.number, field=column)

    def _values(self, column: str) -> list[str]:
        values = [self._plain(column, cell) for cell in self.cells.get(column, [])]
        return [value for value in values if value and value.lower() not in _PLACEHOLDERS]

    def _plain(self, column: str, cell: str) -> str:
        if _SPREADSHEET_ERROR.fullmatch(cell):
            raise self.mistake(column, f"The cell shows the spreadsheet's error {cell}.")
        if _ROUNDED_NUMBER.fullmatch(cell):
            cause = "The spreadsheet has rounded this long number; format the column as text."
            raise self.mistake(column, cause)
        guarded = _GUARDED_TEXT.fullmatch(cell)
        return (guarded[1] or guarded[2] or "").strip() if guarded else cell
