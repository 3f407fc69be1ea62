"""Backups of a stopped local store: one archive with the database and the journal.

The archive holds nothing that opens the live store, unless the key is asked for. A restore puts
back the database of the backup and the journal of today. The server's next start replays what the
journal has and the database lacks, so nobody who was erased comes back.
"""

import json
import shutil
import tempfile
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from provstore.errors import SetupError
from provstore.launch import archives
from provstore.launch.database import stopped_neo4j
from provstore.launch.folder import make_private, write_private
from provstore.launch.login import Login
from provstore.server import journal_file, secret_files
from provstore.server.keys import Keys
from provstore.settings import Settings

DATABASE = "neo4j/data"
KEY = "secret.key"
JOURNAL = "journal.jsonl"
MANIFEST = "backup.json"
LOGIN = "neo4j.json"


class Restored(NamedTuple):
    made_at: str
    journals: list[Path]
    to_replay: int


def back_up(settings: Settings, archive: Path, *, with_key: bool = False) -> None:
    Login.require(settings.data_dir)
    if archive.exists():
        raise SetupError(f"{archive} exists.", remedy="Name a new file.")
    # It is made in a private folder, and appears only when whole.
    with stopped_neo4j(settings), tempfile.TemporaryDirectory(dir=archive.parent) as folder:
        staging = Path(folder)
        _stage_small_files(settings, staging, with_key)
        parts = {path.name: path for path in staging.iterdir()}
        archives.pack(parts | {DATABASE: settings.data_dir / DATABASE}, staging / "archive")
        (staging / "archive").replace(archive)


def restore(
    settings: Settings,
    archive: Path,
    *,
    key: Path | None = None,
    replace: bool = False,
    without_journal: bool = False,
) -> Restored:
    data_dir = settings.data_dir
    with stopped_neo4j(settings), tempfile.TemporaryDirectory(dir=data_dir) as folder:
        staging = Path(folder)
        archives.unpack(archive, staging, required=[MANIFEST, JOURNAL, DATABASE])
        manifest = json.loads((staging / MANIFEST).read_bytes())
        then = journal_file.lines(staging / JOURNAL)
        secret = _key_of_backup(settings, [key, data_dir / KEY, staging / KEY], then, manifest)
        has_other_key = _secret_in(data_dir / KEY) not in ("", secret)
        if not replace and ((data_dir / DATABASE).exists() or has_other_key):
            raise SetupError(
                f"{data_dir} already holds a store.",
                remedy="--replace overwrites it; --data-dir names another folder.",
            )
        keys = Keys(secret)
        later = _journals_of_today(keys, settings, Path(manifest["journal"]))
        merged = _merged(keys, then, later, manifest, settings, without_journal)
        if "login" in manifest:  # the backups of release 0.1.0 have the file itself
            write_private(staging / LOGIN, keys.decrypt(bytes.fromhex(manifest["login"])))
        write_private(settings.journal_path, "\n".join(merged) + "\n")
        if secret != _given_secret(settings):  # a key that is kept off the disk stays off it
            write_private(data_dir / KEY, secret + "\n")
        _move_into_place(staging, data_dir)
        secret_files.publish_receipt_key(settings, keys)
    to_replay = journal_file.parse(keys, set(merged).difference(then)).entries
    return Restored(manifest["made_at"], [*later], len(to_replay))


def _stage_small_files(settings: Settings, staging: Path, with_key: bool) -> None:
    shutil.copy(settings.journal_path, staging / JOURNAL)
    secret = _given_secret(settings) or _secret_in(settings.data_dir / KEY)
    if not _fits(secret, journal_file.lines(staging / JOURNAL)):
        raise SetupError(
            f"The store's key is neither in PROVSTORE_SECRET_KEY nor in {settings.data_dir / KEY}.",
            remedy="Give this command the key as the server has it.",
        )
    if with_key:
        write_private(staging / KEY, secret + "\n")
    manifest = {
        "made_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "journal": str(settings.journal_path.resolve()),
        "key": "PROVSTORE_SECRET_KEY" if settings.secret_key else str(settings.data_dir / KEY),
        # Neo4j's password would open the live database.
        "login": Keys(secret).encrypt(Login.path(settings.data_dir).read_text("utf-8")).hex(),
    }
    write_private(staging / MANIFEST, json.dumps(manifest))


def _key_of_backup(
    settings: Settings, files: list[Path | None], journal: list[str], manifest: dict[str, str]
) -> str:
    """The server will go by the variable if that is set, so then no other key will do."""
    given = _given_secret(settings)
    at_hand = [given] if given else [_secret_in(file) for file in files if file]
    for secret in at_hand:
        if _fits(secret, journal):
            return secret
    lack = "is not the one given" if any(at_hand) else "is not in the archive"
    lack += " in PROVSTORE_SECRET_KEY" if given else ""
    raise SetupError(
        f"This backup needs its store's secret key, which {lack}. When the backup was made, "
        f"the key was in {manifest.get('key', 'the archive')}.",
        remedy="Name its file with --key, or set PROVSTORE_SECRET_KEY to it. The restore also "
        f"needs the latest {manifest['journal']}. Nothing was changed.",
    )


def _given_secret(settings: Settings) -> str:
    return settings.secret_key.get_secret_value().strip() if settings.secret_key else ""


def _secret_in(file: Path) -> str:
    return file.read_text("utf-8-sig", "replace").strip() if file.exists() else ""


def _fits(secret: str, journal: list[str]) -> bool:
    keys = Keys(secret)
    contents = journal_file.parse(keys, journal)
    return bool(contents.headers) and contents.is_of(keys)


def _journals_of_today(keys: Keys, settings: Settings, origin: Path) -> dict[Path, list[str]]:
    """The lines of this store's journal, from where it is now and where the backup last saw it."""
    paths = [path for path in (origin, settings.journal_path) if path.is_file()]
    found = {path: journal_file.lines(path) for path in paths}
    ours = {
        path: lines for path, lines in found.items() if journal_file.parse(keys, lines).is_of(keys)
    }
    if settings.journal_path in found.keys() - ours.keys():
        raise SetupError(
            f"{settings.journal_path} belongs to another store than the backup does.",
            remedy="Restore into a new folder with --data-dir.",
        )
    return ours


def _merged(
    keys: Keys,
    then: list[str],
    later: dict[Path, list[str]],
    manifest: dict[str, str],
    settings: Settings,
    optional: bool,
) -> list[str]:
    """The backup's journal and today's as one, if they hold all that has happened since."""
    today = list(dict.fromkeys(chain(*later.values())))
    merged = list(dict.fromkeys(then + today))
    whole = journal_file.parse(keys, merged)
    since = datetime.fromisoformat(manifest["made_at"])
    # A line that is cut short here may be whole in another copy.
    damaged = [
        line
        for line in set(whole.damaged).difference(then)
        if not any(other != line and other.startswith(line) for other in merged)
    ]
    if then[0] not in today:
        fault = "was not found, or has been started afresh since the backup"
    elif damaged:
        fault = "has a damaged line"
    elif gap := journal_file.first_gap(whole.entries, {e.entry_id for e in whole.entries}, since):
        fault = f"lacks the entry of {gap:%F %T} UTC"
    else:
        fault = None
    if fault and not optional:
        raise SetupError(
            f"The store's journal {fault}, so anyone erased since the backup would come back.",
            remedy=f"Copy the latest whole {manifest['journal']} to {settings.journal_path}. "
            "If there is none, pass --without-journal, and repeat every later erasure before the "
            "store is used.",
        )
    sound = [line for line in merged if line not in whole.damaged]
    return journal_file.bridged(keys, sound) if fault else sound


def _move_into_place(staging: Path, data_dir: Path) -> None:
    if (data_dir / DATABASE).exists():
        (data_dir / DATABASE).replace(staging / "replaced")
    make_private((data_dir / DATABASE).parent)
    for name in [LOGIN, DATABASE]:
        (staging / name).replace(data_dir / name)
    # The restored database would take it for a new token, even if it has been revoked.
    (data_dir / "admin.token").unlink(missing_ok=True)
