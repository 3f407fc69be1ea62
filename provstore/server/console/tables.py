"""Every list on a page: filtered, sorted, cut into pages, or given whole as a file."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from provstore.model.cells import as_csv, cell_text
from provstore.server.graph.connection import Row

# A list as short as this is taken in at a glance, and needs no controls.
_FEW = 8
# Fractions of a second compare as text.
_DIGITS = re.compile(r"(?<![.\d])(\d+)")


@dataclass
class Table:
    name: str
    columns: Sequence[str]
    rows: Sequence[Row]
    is_cut: bool
    shown: Callable[[Any], Any]
    """A value as the reader sees it, which is what they filter and sort by."""
    wanted: str
    order: str
    """A column, after a minus sign if it descends."""
    page: int
    size: int

    @property
    def is_long(self) -> bool:
        return len(self.rows) > _FEW or bool(self.wanted)

    @cached_property
    def matching(self) -> list[Row]:
        words = self.wanted.casefold().split()
        rows = [row for row in self.rows if not words or self._has(row, words)]
        if (column := self.order.removeprefix("-")) not in self.columns:
            return rows
        filled = [row for row in rows if row[column] is not None]
        filled.sort(key=lambda row: self._rank(row[column]), reverse=self.order != column)
        return filled + [row for row in rows if row[column] is None]

    @property
    def start(self) -> int:
        last_page = max(len(self.matching) - 1, 0) // self.size
        return min(self.page, last_page) * self.size

    @property
    def visible(self) -> list[Row]:
        return self.matching[self.start : self.start + self.size]

    @cached_property
    def numeric(self) -> set[str]:
        """The columns whose cells are plain numbers."""
        return {
            column
            for column in self.columns
            if column != "days_left"
            and {type(row[column]) for row in self.visible} - {type(None)} in ({int}, {float})
        }

    def to_csv(self) -> str:
        return as_csv(self.columns, [*map(self._cells, self.matching)])

    def _cells(self, row: Row) -> list[Any]:
        return [self.shown(row[column]) for column in self.columns]

    def _has(self, row: Row, words: list[str]) -> bool:
        text = " ".join(map(cell_text, self._cells(row))).casefold()
        return all(word in text or word in text.replace("_", " ") for word in words)

    def _rank(self, value: Any) -> tuple[float, list[str]]:
        """`row-9` comes before `row-10`."""
        if isinstance(value, int | float):
            return value, []
        parts = _DIGITS.split(cell_text(self.shown(value)).casefold())
        return float("inf"), [part.zfill(24) if part.isdigit() else part for part in parts]
