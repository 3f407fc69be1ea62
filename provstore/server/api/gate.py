"""Stands before every route: sheds load, checks the token, and caps the body, in that order."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from provstore.errors import Overloaded, ProvstoreError, Unauthenticated
from provstore.model import limits
from provstore.server import console
from provstore.server.api import bodies, problems
from provstore.server.api.metrics import Metrics
from provstore.server.graph.shares import Owner, Shares, working_for
from provstore.server.service.admin import sessions, tokens
from provstore.server.state import Store

_FORM_BYTES = 2**20
# Of the places that others leave, the part that one tenant may hold, and one of its callers.
_PART = 7 / 8

log = logging.getLogger(__name__)


class Gate:
    def __init__(self, app: ASGIApp, store: Store, metrics: Metrics) -> None:
        self._app, self._store, self._metrics = app, store, metrics
        self._shares = Shares(store.settings.max_open_requests, _PART)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 0

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        self._metrics.open_requests += 1
        try:
            receive = await self._admit(scope, receive)
            with self._place(scope):
                await self._app(scope, receive, noting_status)
        except ClientDisconnect:
            pass
        except Exception as error:
            if status:
                raise  # Breaking the connection is the only way left to say that a reply is cut.
            respond = console.problem_page if console.is_browsing(scope) else problems.respond
            await respond(_as_problem(error))(scope, receive, noting_status)
        finally:
            self._metrics.open_requests -= 1
            self._metrics.note(scope, status, time.perf_counter() - started)

    async def _admit(self, scope: Scope, receive: Receive) -> Receive:
        if self._metrics.open_requests > self._store.settings.max_open_requests:
            raise Overloaded("The server has too many requests in progress.")
        # Ids may hold slashes, so routes match the path as it was sent; `PathId` decodes.
        path = scope["path"] = scope["raw_path"].decode("latin-1")
        headers, limit = Headers(scope=scope), _FORM_BYTES
        if path.startswith("/v1/"):
            scheme, _, secret = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer":
                raise Unauthenticated("The request has no bearer token.")
            scope["caller"] = await tokens.authenticate(self._store, secret.strip())
            limit = limits.DOCUMENT_BYTES if path == "/v1/prov" else limits.BODY_BYTES
        elif session := Request(scope).cookies.get(console.COOKIE):
            with suppress(ProvstoreError):  # a page that needs the session says what is wrong
                scope["caller"] = await sessions.find(self._store, session)
        bodies.check_size(int(headers.get("content-length", 0)), limit)
        return bodies.capped(receive, limit, is_json=path != "/v1/prov")

    @contextmanager
    def _place(self, scope: Scope) -> Iterator[None]:
        """Requests that wait on locks keep their places, so nobody may hold them all."""
        caller = scope.get("caller")
        # Those who have not signed in count as one caller, and so do the probes.
        owner = Owner(caller.tenant, caller.name) if caller else _without_token(scope["path"])
        if not self._shares.take(owner):
            raise Overloaded("This caller, or its tenant, has too many requests in progress.")
        before = working_for.set(owner)
        try:
            yield
        finally:
            working_for.reset(before)
            self._shares.give_back(owner)


def _without_token(path: str) -> Owner:
    return Owner("", "console" if path.startswith("/console") else "probe")


def _as_problem(error: Exception) -> ProvstoreError:
    if isinstance(error, ProvstoreError):
        return error
    log.error("a request failed", exc_info=error)
    return ProvstoreError("The server failed.", remedy="Its log says where.")
