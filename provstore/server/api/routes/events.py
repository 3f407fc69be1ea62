"""Verification and declassification, singly and in all-or-nothing batches."""

from fastapi import Request, Response

from provstore.model.events import (
    Declassification,
    DeclassificationBatch,
    DeclassificationRequest,
    Declassifications,
    Verification,
    VerificationBatch,
    VerificationRequest,
    Verifications,
)
from provstore.server.api.routing import as_json, asking, v1_router
from provstore.server.service import events

router = v1_router("events")


@router.post("/verifications", response_model=Verification)
async def verify(http: Request, body: VerificationRequest) -> Response:
    """Record an independent check. Only `confirmed` makes a more trusted envelope."""
    return as_json((await events.verify(*asking(http), [body], is_batch=False))[0])


@router.post("/verifications/batch", response_model=Verifications)
async def verify_batch(http: Request, body: VerificationBatch) -> Response:
    return as_json({"verifications": await events.verify(*asking(http), body.verifications)})


@router.post("/declassifications", response_model=Declassification)
async def declassify(http: Request, body: DeclassificationRequest) -> Response:
    """Make a looser envelope by a method of the policy. The original does not change."""
    return as_json((await events.declassify(*asking(http), [body], is_batch=False))[0])


@router.post("/declassifications/batch", response_model=Declassifications)
async def declassify_batch(http: Request, body: DeclassificationBatch) -> Response:
    recorded = await events.declassify(*asking(http), body.declassifications)
    return as_json({"declassifications": recorded})
