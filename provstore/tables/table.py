"""Finds the header among sheets, separators and title rows, and gives the rows below it."""

import contextlib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from provstore.errors import InvalidDocument
from provstore.tables import sheets
from provstore.tables.rows import Row
from provstore.tables.sheets import Grid
from provstore.tables.times import DateOrder

HEADER_WITHIN = 50
_BLANK = " \t\r\n\u00a0\u200b\u202f\ufeff"


@dataclass(frozen=True)
class Table:
    columns: list[str]
    ignored: list[str]  # Columns that hold something and mean nothing to the caller.
    rows: list[Row]


def read_table(
    path: Path,
    columns: Mapping[str, Sequence[str]],
    *,
    required: Collection[str] = (),
    sheet: str | None = None,
    encoding: str | None = None,
    date_order: DateOrder | None = None,
    if_no_header: str = "Put the column names in a row above the data.",
) -> Table:
    """Read CSV or xlsx. `columns` maps each name that the caller uses to its other spellings.

    Headers match whatever their letter case, spaces, punctuation, plural and trailing number.
    """
    meanings = {_key(text): name for name, others in columns.items() for text in (name, *others)}
    finder = _HeaderFinder(meanings, required, if_no_header)
    data = sheets.read_bytes(path)
    if sheets.is_workbook(data):
        header, grid = finder.in_workbook(sheets.workbook_grids(data), sheet)
    else:
        header, grid = finder.in_text(sheets.decode(data, encoding))
    return header.read((row for row in grid if row[0] > header.number), date_order)


def _key(header: str) -> str:
    """`E-mail 2 (optional)`, `emails` and `Email*` are one header."""
    letters = re.sub(r"\([^()]*\)|[\W_]", "", header[:200].casefold())
    return letters.rstrip("0123456789").removesuffix("s")


@dataclass(frozen=True)
class _Header:
    number: int
    titles: list[str]
    names: list[str | None]

    @property
    def known(self) -> int:
        return len(set(filter(None, self.names)))

    def read(self, grid: Grid, date_order: DateOrder | None) -> Table:
        rows: list[Row] = []
        ignored: dict[str, None] = {}
        for number, raw in grid:
            cells = [cell.strip(_BLANK) for cell in raw]
            if any(cells) and cells != self.titles:
                rows.append(Row(number, self._by_name(number, cells), date_order))
                ignored |= dict.fromkeys(self._ignored(cells))
        return Table(list(dict.fromkeys(filter(None, self.names))), list(ignored), rows)

    def _by_name(self, number: int, cells: list[str]) -> dict[str, list[str]]:
        if any(cells[len(self.names) :]):
            raise InvalidDocument(
                "It has more cells than the header.",
                remedy="Name every column, and quote any value that holds the separator.",
                row=number,
            )
        named: dict[str, list[str]] = {}
        for name, cell in zip(self.names, cells, strict=False):
            if name:
                named.setdefault(name, []).append(cell)
        return named

    def _ignored(self, cells: list[str]) -> Iterator[str]:
        for place, (name, cell) in enumerate(zip(self.names, cells, strict=False)):
            if cell and not name:
                yield self.titles[place] or f"column {place + 1}"


@dataclass(frozen=True)
class _HeaderFinder:
    meanings: dict[str, str]
    required: Collection[str]
    remedy: str

    def in_text(self, text: str) -> tuple[_Header, Grid]:
        """The separator is the one under which most of the header makes sense."""
        headers = {mark: self._best(_tolerant(text, mark)) for mark in sheets.SEPARATORS}
        found = {mark: header for mark, header in headers.items() if header}
        if not found:
            raise self._no_header()
        mark = max(found, key=lambda mark: (found[mark].known, len(found[mark].titles)))
        return found[mark], sheets.csv_grid(text, mark)

    def in_workbook(self, grids: dict[str, Grid], sheet: str | None) -> tuple[_Header, Grid]:
        if sheet is not None and sheet not in grids:
            raise InvalidDocument(f"There is no sheet {sheet!r}; there are: {', '.join(grids)}.")
        found = {}
        for name in grids if sheet is None else [sheet]:
            top = list(islice(grids[name], HEADER_WITHIN))
            if header := self._best(iter(top)):
                found[name] = header, (row for part in (top, grids[name]) for row in part)
        if len(found) > 1:
            raise InvalidDocument(
                f"Several sheets could be meant: {', '.join(found)}.",
                remedy="Choose one with --sheet.",
            )
        if not found:
            raise self._no_header()
        return found.popitem()[1]

    def _best(self, grid: Grid) -> _Header | None:
        candidates = []
        for number, cells in islice(grid, HEADER_WITHIN):
            names = [self.meanings.get(_key(cell)) for cell in cells]
            if any(names) and set(self.required).issubset(names):
                candidates.append(_Header(number, [cell.strip(_BLANK) for cell in cells], names))
        return max(candidates, key=lambda header: header.known, default=None)

    def _no_header(self) -> InvalidDocument:
        wanted = self.required or list(dict.fromkeys(self.meanings.values()))
        return InvalidDocument(
            f"None of the first {HEADER_WITHIN} rows is a header that names: {', '.join(wanted)}.",
            remedy=self.remedy,
        )


def _tolerant(text: str, separator: str) -> Grid:
    """Under the wrong separator, quotation marks seem not to pair up."""
    with contextlib.suppress(InvalidDocument):
        yield from sheets.csv_grid(text, separator)
