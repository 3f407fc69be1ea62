"""The token in each form. It says whose page the form came from, even once that session is over."""

import hmac
from base64 import urlsafe_b64encode

import orjson
from cryptography.fernet import Fernet, InvalidToken

from provstore.server.keys import Keys
from provstore.server.service.admin.drafts import Owner

# A form that was left open over a weekend still keeps what was typed into it.
_SECONDS = 4 * 24 * 3600


def issue(keys: Keys, owner: Owner, session: str) -> str:
    return _cipher(keys).encrypt(orjson.dumps([*owner, _mark(keys, session)])).decode()


def read(keys: Keys, token: str, session: str) -> tuple[Owner | None, bool]:
    """Whom it was issued to, if anyone, and whether that was in `session`."""
    try:
        tenant, name, mark = orjson.loads(_cipher(keys).decrypt(token.encode(), _SECONDS))
    except InvalidToken:
        return None, False
    return Owner(tenant, name), hmac.compare_digest(mark, _mark(keys, session))


def _cipher(keys: Keys) -> Fernet:
    return Fernet(urlsafe_b64encode(keys.derive("form-token")))


def _mark(keys: Keys, session: str) -> str:
    return keys.derive("form", session).hex()
