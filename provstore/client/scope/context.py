"""The scope that the running code is in. It follows `await` and new tasks, but not threads."""

from contextvars import ContextVar
from typing import TYPE_CHECKING

from provstore.errors import NotReleased

if TYPE_CHECKING:
    from provstore.client.scope.scope import Scope

entered: ContextVar["Scope | None"] = ContextVar("provstore.scope", default=None)


def open_scope() -> "Scope | None":
    scope = entered.get()
    return scope if scope and scope.is_open else None


def current_scope() -> "Scope":
    if scope := open_scope():
        return scope
    raise NotReleased(
        "This call is governed, and no scope is open here.",
        remedy="Make it inside `with client.scope(subject=..., purpose=...)`; "
        "for another thread, wrap the function in `scope.carry`.",
        reason="no-scope",
    )
