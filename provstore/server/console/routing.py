"""Registers pages, and stands before each: the session, the role, and the origin of a form."""

from base64 import b64encode
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeAlias
from urllib.parse import parse_qs, urlsplit

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.routing import Match, Route
from starlette.types import Scope

from provstore.errors import Forbidden, InvalidRequest, NotFound, ProvstoreError, Unauthenticated
from provstore.model.access import Role
from provstore.server.console import form_tokens, forms, wording
from provstore.server.console.access import ACCESS, Access, Condition
from provstore.server.console.markup import ROOT, TEMPLATES, address, own_address, with_parameters
from provstore.server.console.visit import Fields, Visit, go_to, gone, new_key
from provstore.server.keys import PSEUDONYM
from provstore.server.service.admin import drafts, sessions

Handler: TypeAlias = Callable[[Visit], Awaitable[Response]]

POLICY = "default-src 'none'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
_HEADERS = {
    "content-security-policy": f"{POLICY}; style-src 'self'; img-src 'self'",
    "cache-control": "no-store",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}

router = APIRouter(prefix=ROOT, include_in_schema=False)


def page(path: str, *roles: Role, when: Condition | None = None) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        ACCESS[path] = Access(roles, when)
        public(path)(partial(_signed_in, handler))
        return handler

    return register


def form(
    path: str, *roles: Role, when: Condition | None = None
) -> Callable[[forms.Describe], forms.Describe]:
    def register(describe: forms.Describe) -> forms.Describe:
        page(path, *roles, when=when)(partial(forms.show, describe))
        public(path, "POST")(partial(_sent, describe))
        return describe

    return register


def public(path: str, method: str = "GET") -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        async def endpoint(http: Request) -> Response:
            return await _answer(handler, http)

        router.add_api_route(path, endpoint, methods=[method])
        return handler

    return register


def is_browsing(scope: Scope) -> bool:
    """Whether a request is a browser's for a page, and so must not be answered with JSON."""
    wants_a_page = "text/html" in Headers(scope=scope).get("accept", "")
    return f"{scope['path']}/".startswith(f"{ROOT}/") or (
        wants_a_page and not scope["path"].startswith("/v1/")
    )


def problem_page(error: ProvstoreError) -> Response:
    """For a request that failed, or was refused before any page had it."""
    html = TEMPLATES.get_template("problem.html").render(visit=None, error=wording.plain(error))
    return HTMLResponse(html, error.status, _HEADERS)


class Elsewhere(Route):
    """Takes a browser's request for any address that no other route has."""

    def __init__(self) -> None:
        async def endpoint(http: Request) -> Response:
            return await _answer(_nowhere, http)

        super().__init__("/{path:path}", endpoint, methods=["GET", "POST"], include_in_schema=False)

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        is_ours = scope["type"] == "http" and is_browsing(scope)
        return super().matches(scope) if is_ours else (Match.NONE, {})


async def posted(visit: Visit) -> Fields:
    """A form's entries, once it is known to come from our own origin."""
    headers = visit.http.headers
    if site := headers.get("sec-fetch-site"):
        is_ours = site in ("same-origin", "none")
    else:
        origin = headers.get("origin")
        is_ours = origin is None or origin.partition("://")[2] == headers.get("host")
    if not is_ours:
        raise _foreign_form()
    typed: Fields = {}
    try:
        async with visit.http.form(max_files=1) as body:
            for name, value in body.multi_items():
                if isinstance(value, str):
                    typed.setdefault(name, []).append(value)
                elif value.filename:
                    typed[name] = [value.filename, b64encode(await value.read()).decode()]
    except HTTPException:
        raise InvalidRequest("The form could not be read, so nothing was done.") from None
    return typed


async def posted_by(visit: Visit) -> tuple[Fields, drafts.Owner, bool]:
    """Also whose page it came from, and whether that was in the browser's present session."""
    typed = await posted(visit)
    token = typed.pop("form_token", [""])[-1]
    owner, is_current = form_tokens.read(visit.store.keys, token, visit.session)
    if owner is None:
        raise _foreign_form()
    return typed, owner, is_current


@public("/ask", "POST")
async def ask(visit: Visit) -> Response:
    """A search, filter or query may hold a person's id, so its address gets a key in its place."""
    typed, owner, _ = await posted_by(visit)
    to = own_address(typed.pop("to", [""])[-1])
    for key in parse_qs(urlsplit(to).query).get("asked", ()):
        typed = (await drafts.find(visit.store, owner, key) or {}).get("asked", {}) | typed
    await drafts.keep(visit.store, owner, key := new_key(), {"asked": typed})
    return go_to(with_parameters(to, asked=key))


async def _answer(handler: Handler, http: Request) -> Response:
    visit = Visit(http, {name: http.query_params.getlist(name) for name in http.query_params})
    try:
        response = await handler(visit)
    except Unauthenticated:
        response = _sign_in_for(visit.here(), "ended" if visit.session else None)
    except ProvstoreError as error:
        response = await visit.page("problem", error=wording.plain(error))
    response.headers.update(_HEADERS | dict(response.headers))
    return response


async def _signed_in(handler: Handler, visit: Visit) -> Response:
    # Before the session is looked at, or the sign-in page's address would carry the id on.
    if not all(map(PSEUDONYM.fullmatch, visit.lines("subject_ids"))):
        raise InvalidRequest(
            "A person's own id must not be in an address.", remedy="Search for it."
        )
    found = visit.http.scope.get("caller")
    visit.signed_in = found or await sessions.find(visit.store, visit.session)
    ACCESS[visit.path].require(visit.store.policy, visit.caller)
    if key := visit.text("asked"):
        if "asked" not in (draft := await drafts.find(visit.store, visit.owner, key) or {}):
            raise gone()
        visit.fields = draft["asked"] | visit.fields
    if key := visit.text("done"):
        draft = await drafts.find(visit.store, visit.owner, key) or {}
        visit.said = draft.get("sent", {}).get("said", "")
    return await handler(visit)


async def _sent(describe: forms.Describe, visit: Visit) -> Response:
    typed, owner, is_current = await posted_by(visit)

    async def send(visit: Visit) -> Response:
        if owner != visit.owner:
            raise _foreign_form()
        if not is_current:
            return go_to(await forms.put_aside(visit, owner, typed))
        return await forms.send(describe, visit, typed)

    try:
        return await _signed_in(send, visit)
    except Unauthenticated:
        return _sign_in_for(await forms.put_aside(visit, owner, typed), "unsent")


async def _nowhere(visit: Visit) -> Response:
    if visit.http.url.path in ("/", f"{ROOT}/"):
        return go_to(ROOT)
    visit.signed_in = visit.http.scope.get("caller")
    raise NotFound("There is no page at this address.", remedy="")


def _sign_in_for(wanted: str, why: str | None) -> Response:
    return go_to(address("/sign-in", next=None if wanted == ROOT else wanted, why=why))


def _foreign_form() -> Forbidden:
    return Forbidden(
        "This form did not come from your own pages, or is days old, so nothing was done.",
        remedy="Open the page again, and send it from there.",
    )
