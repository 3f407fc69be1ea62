"""The data folder: private to its owner, and with one local Neo4j at a time."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from provstore.errors import SetupError


def make_private(folder: Path) -> None:
    """A folder that is someone else's, or already in use for other things, keeps its mode."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if folder.stat().st_uid == os.getuid() and not any(folder.iterdir()):
            folder.chmod(0o700)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise SetupError(
            f"{folder} cannot be the data folder: {error.strerror}.",
            remedy="Name a folder that you can write to with --data-dir.",
        ) from None


def write_private(path: Path, text: str) -> None:
    """Replace `path` in one step with a file that only its owner can read."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent)
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


@contextmanager
def claimed(data_dir: Path) -> Iterator[None]:
    """Hold the folder. The system releases the claim when the process ends, even by SIGKILL."""
    make_private(data_dir)
    try:
        claim = FileLock(data_dir / "server.lock", mode=0o600, thread_local=False).acquire(0)
    except Timeout:
        raise SetupError(
            f"Another provstore is using the data folder {data_dir}.",
            remedy="Stop it first. If you mean another store, name its folder with --data-dir.",
        ) from None
    with claim:
        yield
