"""Decisions, copies, diagnostic windows and the policy."""

from fastapi import Request, Response

from provstore.model.decisions import (
    CopiesNoted,
    CopyIds,
    DecisionRequest,
    Decisions,
    Window,
    WindowRequest,
)
from provstore.model.policy import PolicyInForce
from provstore.server.api.routing import as_json, asking, v1_router
from provstore.server.service import decisions

router = v1_router("projection")


@router.post("/decisions", response_model=Decisions)
async def decide(http: Request, body: DecisionRequest) -> Response:
    """Decide whether a sink may see each object, record that, and register any copies."""
    return as_json(await decisions.decide(*asking(http), body))


@router.post("/copies/confirm", response_model=CopiesNoted)
async def confirm_copies(http: Request, body: CopyIds) -> Response:
    return as_json(await decisions.confirm_copies(*asking(http), body.copy_ids))


@router.post("/copies/deleted", response_model=CopiesNoted)
async def report_deleted(http: Request, body: CopyIds) -> Response:
    return as_json(await decisions.report_deleted(*asking(http), body.copy_ids))


@router.post("/windows", response_model=Window)
async def open_window(http: Request, body: WindowRequest) -> Response:
    """Let a diagnostic sink take content for at most a day."""
    return as_json(await decisions.open_window(*asking(http), body))


@router.get("/policy")
async def read_policy(http: Request) -> PolicyInForce:
    """The policy in force, without its connectors' options."""
    policy = asking(http)[0].policy
    return PolicyInForce(version=policy.version, policy=policy.without_connector_options())
