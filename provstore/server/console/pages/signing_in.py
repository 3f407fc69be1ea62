"""Signing in and out, and the two files that the sign-in page needs."""

from importlib.resources import files

from fastapi import Response

from provstore.errors import Unauthenticated
from provstore.model.access import Caller
from provstore.server.console.markup import ROOT, STYLE, address, own_address
from provstore.server.console.routing import posted, posted_by, public
from provstore.server.console.visit import COOKIE, Visit, go_to
from provstore.server.service.admin import sessions, tokens

_KEPT = {"Cache-Control": "max-age=600"}
_WHY = {
    "ended": "Your session has ended. Sign in to go on from where you were.",
    "unsent": "Your session had ended, so nothing was done. Sign in to find your entries.",
    "token": "That token is unknown or revoked. An administrator can make a new one.",
    "link": "That link has been used, or is more than ten minutes old. Ask for a new one.",
}


@public("/sign-in")
async def sign_in(visit: Visit) -> Response:
    return await visit.page("sign_in", why=_WHY.get(visit.text("why")))


@public("/sign-in", "POST")
async def with_token(visit: Visit) -> Response:
    visit.fields = await posted(visit)
    try:
        return await _begin(visit, await tokens.authenticate(visit.store, visit.text("token")))
    except Unauthenticated:
        return go_to(address("/sign-in", next=own_address(visit.text("next")), why="token"))


@public("/enter")
async def with_link(visit: Visit) -> Response:
    try:
        return await _begin(visit, await sessions.use_link(visit.store, visit.text("code")))
    except Unauthenticated:
        return go_to(address("/sign-in", why="link"))


@public("/sign-out", "POST")
async def sign_out(visit: Visit) -> Response:
    await posted_by(visit)
    await sessions.end(visit.store, visit.session)
    response = go_to(address("/sign-in"))
    response.delete_cookie(COOKIE, ROOT)
    return response


@public("/console.css")
async def style(_: Visit) -> Response:
    return Response(STYLE, headers=_KEPT, media_type="text/css")


@public("/icon.svg")
async def icon(_: Visit) -> Response:
    image = (files("provstore.server.console") / "icon.svg").read_bytes()
    return Response(image, headers=_KEPT, media_type="image/svg+xml")


async def _begin(visit: Visit, caller: Caller) -> Response:
    response, headers = go_to(own_address(visit.text("next"))), visit.http.headers
    # Behind a proxy that ends TLS, only these headers tell that the browser used it.
    schemes = (visit.http.url.scheme, headers.get("x-forwarded-proto"), headers.get("origin"))
    response.set_cookie(
        COOKIE,
        await sessions.begin(visit.store, caller),
        path=ROOT,
        secure=any((scheme or "").startswith("https") for scheme in schemes),
        httponly=True,
        samesite="lax",
    )
    return response
