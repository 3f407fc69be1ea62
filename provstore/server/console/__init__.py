"""The privacy team's console: pages without scripts, over the same services as the API."""

from fastapi import APIRouter

from provstore.server.console.pages import (
    erasure,
    holds,
    objects,
    overview,
    prov,
    queries,
    signing_in,
    subjects,
    sweeps,
)

router = APIRouter(include_in_schema=False)
for _module in (erasure, holds, objects, overview, prov, queries, signing_in, subjects, sweeps):
    router.include_router(_module.pages.router)
