"""Backups of a stopped local store: one archive with the database, the key and the journal.

A restore puts back the database of the backup and the journal of today. The server's next start
replays what the journal has and the database lacks, so nobody who was erased comes back.
"""

import gzip
import json
import shutil
import tarfile
import tempfile
import zlib
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from provstore.errors import SetupError
from provstore.launch.database import stopped_neo4j
from provstore.launch.folder import make_private, write_private
from provstore.launch.login import Login
from provstore.server.service import journal
from provstore.settings import Settings

DATABASE = "neo4j/data"
KEY = "secret.key"
JOURNAL = "journal.jsonl"
MANIFEST = "backup.json"
SMALL_FILES = ["neo4j.json", "admin.token", KEY]


class Restored(NamedTuple):
    made_at: str
    journals: list[Path]
    to_replay: int


def back_up(settings: Settings, archive: Path) -> None:
    Login.require(settings.data_dir)
    if archive.exists():
        raise SetupError(f"{archive} exists.", remedy="Name a new file.")
    # The archive holds the key: it is made in a private folder, and appears only when whole.
    with stopped_neo4j(settings), tempfile.TemporaryDirectory(dir=archive.parent) as folder:
        staging = Path(folder)
        _stage_small_files(settings, staging)
        parts = {path.name: path for path in staging.iterdir()}
        (staging / "archive").touch(0o600)
        with tarfile.open(staging / "archive", "w:gz", compresslevel=1) as tar:
            for name, path in (parts | {DATABASE: settings.data_dir / DATABASE}).items():
                tar.add(path, name)
        (staging / "archive").replace(archive)


def restore(
    settings: Settings, archive: Path, *, replace: bool = False, without_journal: bool = False
) -> Restored:
    data_dir = settings.data_dir
    with stopped_neo4j(settings), tempfile.TemporaryDirectory(dir=data_dir) as folder:
        if not replace and any((data_dir / name).exists() for name in (DATABASE, KEY)):
            raise SetupError(
                f"{data_dir} already holds a store.",
                remedy="--replace overwrites it; --data-dir names another folder.",
            )
        staging = Path(folder)
        manifest = _unpack(archive, staging)
        then = journal.lines(staging / JOURNAL)
        later = _journals_of_today(then[0], settings, Path(manifest["journal"]), without_journal)
        merged = list(dict.fromkeys(chain(then, *later.values())))
        write_private(settings.journal_path, "\n".join(merged) + "\n")
        _move_into_place(staging, data_dir)
    return Restored(manifest["made_at"], [*later], len(merged) - len(then))


def _stage_small_files(settings: Settings, staging: Path) -> None:
    for name in SMALL_FILES:
        if name == KEY and settings.secret_key:
            write_private(staging / KEY, settings.secret_key.get_secret_value())
        elif name == KEY and not (settings.data_dir / KEY).exists():
            raise SetupError(
                f"{settings.data_dir} has no {KEY}, and a backup is of no use without the key.",
                remedy="Set PROVSTORE_SECRET_KEY as the server has it.",
            )
        else:
            shutil.copy(settings.data_dir / name, staging)
    shutil.copy(settings.journal_path, staging / JOURNAL)
    made_at = datetime.now(UTC).isoformat(timespec="seconds")
    manifest = {"made_at": made_at, "journal": str(settings.journal_path.resolve())}
    write_private(staging / MANIFEST, json.dumps(manifest))


def _unpack(archive: Path, staging: Path) -> dict[str, str]:
    try:
        with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
            tar.extractall(staging, filter="data")
            stream.read()  # gzip compares its checksum at the very end
        manifest: dict[str, str] = json.loads((staging / MANIFEST).read_text())
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, FileNotFoundError) as error:
        raise SetupError(
            f"{archive} is not a whole provstore backup ({error}).", remedy="Nothing was changed."
        ) from None
    return manifest


def _journals_of_today(
    header: str, settings: Settings, origin: Path, optional: bool
) -> dict[Path, list[str]]:
    """The lines of this store's journal, from where it is now and where the backup last saw it."""
    found = {
        path: journal.lines(path) for path in (origin, settings.journal_path) if path.is_file()
    }
    ours = {path: lines for path, lines in found.items() if lines[:1] == [header]}
    if settings.journal_path in found.keys() - ours.keys():
        raise SetupError(
            f"{settings.journal_path} belongs to another store than the backup does.",
            remedy="Restore into a new folder with --data-dir.",
        )
    if not (ours or optional):
        raise SetupError(
            "The store's journal was not found, so anyone erased since the backup would come back.",
            remedy=f"Copy the latest {origin} to {settings.journal_path}. If it is lost, pass "
            "--without-journal, and repeat every later erasure before the store is used.",
        )
    return ours


def _move_into_place(staging: Path, data_dir: Path) -> None:
    if (data_dir / DATABASE).exists():
        (data_dir / DATABASE).replace(staging / "replaced")
    make_private((data_dir / DATABASE).parent)
    for name in [*SMALL_FILES, DATABASE]:
        (staging / name).replace(data_dir / name)
