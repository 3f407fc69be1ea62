"""The first page: every duty that is due, or for other roles what they can do."""

import asyncio

from fastapi import Response

from provstore.model.access import Role
from provstore.server.console.routing import page
from provstore.server.console.visit import Visit
from provstore.server.service.admin import health
from provstore.server.service.browsing import duties


@page("")
async def overview(visit: Visit) -> Response:
    if not visit.caller.has(Role.PRIVACY):
        return await actions(visit)
    due, (quarantined, _), denials, audit, state = await asyncio.gather(
        duties.due(*visit.asking),
        duties.quarantine(*visit.asking, "waiting", 0),
        duties.latest_denials(*visit.asking),
        duties.latest_audit(*visit.asking),
        health.check(visit.store),
    )
    return await visit.page(
        "overview",
        **due,
        quarantined=quarantined,
        denials=denials,
        decisions=duties.LATEST_DECISIONS,
        audit=audit,
        health=state,
    )


@page("/actions")
async def actions(visit: Visit) -> Response:
    return await visit.page("actions")
