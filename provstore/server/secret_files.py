"""The files that a server keeps outside Neo4j: its key, the first token, the public key."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from provstore.errors import SetupError
from provstore.recall import receipts
from provstore.server.keys import Keys
from provstore.settings import Settings


def new_token() -> str:
    return "pst_" + secrets.token_urlsafe(32)


def load_keys(settings: Settings, *, may_create: bool) -> Keys:
    if settings.secret_key:
        return Keys(settings.secret_key.get_secret_value().strip())
    path = settings.data_dir / "secret.key"
    if not (may_create or path.exists()):
        raise SetupError(
            f"The database is in use already, but its secret key is not at {path}.",
            remedy="Restore that file, or set PROVSTORE_SECRET_KEY to the key.",
        )
    return Keys(_read_or_create(path, secrets.token_urlsafe(48)))


def admin_token(settings: Settings) -> str:
    return _read_or_create(settings.data_dir / "admin.token", new_token())


def has_served(settings: Settings) -> bool:
    """Whether a server has started on this data folder before, or it has been restored."""
    return any((settings.data_dir / name).exists() for name in ("admin.token", "receipt.pub"))


def publish_receipt_key(settings: Settings, keys: Keys) -> None:
    pem = receipts.describe(keys.receipt_key.public_key()).public_key
    (settings.data_dir / "receipt.pub").write_text(pem)


def _read_or_create(path: Path, fresh: str) -> str:
    """The file appears whole and private, and of two servers starting together one wins."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        with NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(fresh + "\n")
            draft.flush()
            os.fsync(draft.fileno())
            path.hardlink_to(draft.name)
    if len(secret := path.read_text().strip()) < 32:
        raise SetupError(f"{path} is too short to be a secret.", remedy="Restore it from a backup.")
    return secret
