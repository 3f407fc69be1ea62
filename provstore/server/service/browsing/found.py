"""The rows of a list, which never pass for all of them when they are not."""

from typing import NamedTuple, Self

from provstore.server.graph.connection import Row


class Found(NamedTuple):
    rows: list[Row]
    is_cut: bool = False

    @classmethod
    def first(cls, limit: int, rows: list[Row]) -> Self:
        """Ask for one row more than `limit`, which tells whether there are more."""
        return cls(rows[:limit], len(rows) > limit)
