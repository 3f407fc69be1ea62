"""What was typed into the console's forms, kept for a while so that a page can be opened again.

A draft may hold a person's own id. It is encrypted with the random key in its page's address,
which is never stored, so the database and its backups cannot give the id away.
"""

from base64 import urlsafe_b64encode
from typing import NamedTuple

import orjson
from cryptography.fernet import Fernet

from provstore.server.graph.connection import Row
from provstore.server.state import Store

SECONDS = 24 * 3600


class Owner(NamedTuple):
    """A principal, whose drafts outlast a session."""

    tenant: str
    name: str


async def keep(store: Store, owner: Owner, key: str, draft: Row, seconds: int = SECONDS) -> None:
    sealed = _cipher(store, owner, key).encrypt(orjson.dumps(draft))
    await store.graph.run(
        "admin/drafts/keep", key_hash=_hash(store, owner, key), sealed=sealed, seconds=seconds
    )


async def find(store: Store, owner: Owner, key: str) -> Row | None:
    for row in await store.graph.run("admin/drafts/find", key_hash=_hash(store, owner, key)):
        return dict(orjson.loads(_cipher(store, owner, key).decrypt(row["sealed"])))
    return None


def _cipher(store: Store, owner: Owner, key: str) -> Fernet:
    return Fernet(urlsafe_b64encode(store.keys.derive("draft", *owner, key)))


def _hash(store: Store, owner: Owner, key: str) -> str:
    return store.keys.derive("draft-name", *owner, key).hex()
