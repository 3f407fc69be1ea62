"""The desk's stores: folders of files and SQLite tables, which the policy's connectors reach."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any, Protocol


class Shelf(Protocol):
    """Text by key. A key is a path such as `case-7/letter`."""

    kind: str

    def get(self, key: str, /) -> str | None: ...
    def set(self, key: str, text: str, /) -> None: ...
    def delete(self, key: str, /) -> None: ...

    def read(self, folder: str = "", /) -> dict[str, str]:
        """All that is there, or under one folder, read from the disk."""


class Files:
    kind = "files"

    def __init__(self, root: Path) -> None:
        root.mkdir(exist_ok=True)
        self._root = root

    def get(self, key: str) -> str | None:
        try:
            return (self._root / key).read_text("utf-8")
        except FileNotFoundError:
            return None

    def set(self, key: str, text: str) -> None:
        path = self._root / key
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")

    def delete(self, key: str) -> None:
        (self._root / key).unlink(missing_ok=True)

    def read(self, folder: str = "") -> dict[str, str]:
        paths = sorted(path for path in (self._root / folder).rglob("*") if path.is_file())
        keys = (path.relative_to(self._root).as_posix() for path in paths)
        return {key: text for key in keys if (text := self.get(key)) is not None}


class Table:
    kind = "SQLite"

    def __init__(self, file: Path) -> None:
        self._file = file
        self._run("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, text TEXT NOT NULL)")

    def get(self, key: str) -> str | None:
        rows = self._run("SELECT text FROM entries WHERE key = ?", key)
        return rows[0][0] if rows else None

    def set(self, key: str, text: str) -> None:
        self._run("INSERT OR REPLACE INTO entries VALUES (?, ?)", key, text)

    def delete(self, key: str) -> None:
        self._run("DELETE FROM entries WHERE key = ?", key)

    def read(self, folder: str = "") -> dict[str, str]:
        first = folder and f"{folder}/"
        query = "SELECT key, text FROM entries WHERE key BETWEEN ? AND ? ORDER BY key"
        return dict(self._run(query, first, f"{first}\U0010ffff"))

    def _run(self, statement: str, *values: str) -> list[Any]:
        with closing(sqlite3.connect(self._file, timeout=60)) as connection, connection:
            connection.execute("PRAGMA synchronous = OFF")  # the data is thrown away
            return connection.execute(statement, values).fetchall()


def open_stores(folder: Path) -> dict[str, Shelf]:
    """By the name of their sink."""
    tables = ("case-memory", "response-cache", "semantic-memory")
    return {
        **{name: Files(folder / name) for name in ("case-files", "diagnostics")},
        **{name: Table(folder / f"{name}.db") for name in tables},
    }
