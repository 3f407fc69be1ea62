"""Parts of a document that are written early and needed late, kept on disk meanwhile."""

from collections.abc import Hashable, Iterator
from tempfile import SpooledTemporaryFile
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)


class Spool(Generic[K]):
    """Any number of parts share one temporary file."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(max_size=2**22)  # noqa: SIM115 (closed by `close`)
        self._spans: dict[K, list[tuple[int, int]]] = {}

    def add(self, part: K, chunk: bytes) -> None:
        self._spans.setdefault(part, []).append((self._file.tell(), len(chunk)))
        self._file.write(chunk)

    def parts(self) -> list[K]:
        return list(self._spans)

    def read(self, part: K, separator: bytes = b"") -> Iterator[bytes]:
        for number, (start, size) in enumerate(self._spans.get(part, ())):
            self._file.seek(start)
            yield (separator if number else b"") + self._file.read(size)

    def close(self) -> None:
        self._file.close()
