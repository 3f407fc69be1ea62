"""Console sessions. A browser holds one in place of a token, and it ends when the token does."""

import secrets

from provstore.errors import Unauthenticated
from provstore.model.access import Caller
from provstore.model.console import SignInLink
from provstore.server.state import Store

SESSION_SECONDS = 8 * 3600
LINK_SECONDS = 600


async def begin(store: Store, caller: Caller) -> str:
    secret, _ = await _open(store, caller, SESSION_SECONDS, is_link=False)
    return secret


async def find(store: Store, secret: str) -> Caller:
    for row in await store.graph.run("admin/sessions/find", secret_hash=_hash(store, secret)):
        return Caller.model_validate(row["token"])
    raise Unauthenticated("The session has ended.", remedy="Sign in again.")


async def end(store: Store, secret: str) -> None:
    await store.graph.run("admin/sessions/end", secret_hash=_hash(store, secret), is_link=False)


async def make_link(store: Store, caller: Caller) -> SignInLink:
    """A link stays in histories and logs, so it works once and briefly."""
    code, ends_at = await _open(store, caller, LINK_SECONDS, is_link=True)
    return SignInLink.model_validate({"path": f"/console/enter?code={code}", "ends_at": ends_at})


async def use_link(store: Store, code: str) -> Caller:
    for row in await store.graph.run(
        "admin/sessions/end", secret_hash=_hash(store, code), is_link=True
    ):
        return Caller.model_validate(row["token"])
    raise Unauthenticated(
        "This link has been used, or is too old.", remedy="`provstore console` prints a new one."
    )


async def _open(store: Store, caller: Caller, seconds: int, *, is_link: bool) -> tuple[str, str]:
    secret = secrets.token_urlsafe(32)
    (row,) = await store.graph.run(
        "admin/sessions/open",
        token_id=caller.token_id,
        secret_hash=_hash(store, secret),
        is_link=is_link,
        seconds=seconds,
    )
    return secret, row["ends_at"]


def _hash(store: Store, secret: str) -> str:
    return store.keys.derive("session", secret).hex()
