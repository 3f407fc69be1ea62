"""The console: its pages, which check their own sessions, its pictures, and links into it."""

from fastapi import Request

from provstore.model.console import Picture, SignInLink
from provstore.server import console
from provstore.server.api.routing import PathId, asking, v1_router
from provstore.server.service import pictures, sessions

router = v1_router("console")
router.routes += console.router.routes


@router.get("/pictures/{object_id}")
async def draw_lineage(http: Request, object_id: PathId) -> Picture:
    _, svg = await pictures.draw(*asking(http), object_id)
    return Picture(svg=svg)


@router.post("/sign-in-links")
async def make_sign_in_link(http: Request) -> SignInLink:
    """A link that opens the console as the caller."""
    return await sessions.make_link(*asking(http))
