"""The routes that scopes and backfills use."""

from fastapi import Request, Response

from provstore.model.steps import CopyLookup, CopyStandings, Step, StepRequest
from provstore.server.api.routing import as_json, asking, v1_router
from provstore.server.service import steps

router = v1_router("projection")


@router.post("/steps", response_model=Step)
async def take_step(http: Request, body: StepRequest) -> Response:
    """Record a step's inputs, decide, and record its outputs if everything is released."""
    return as_json(await steps.take(*asking(http), body))


@router.post("/copies/lookup", response_model=CopyStandings)
async def look_up_copies(http: Request, body: CopyLookup) -> Response:
    """Which of these copies are registered already. It changes nothing."""
    return as_json(await steps.look_up_copies(*asking(http), body))
