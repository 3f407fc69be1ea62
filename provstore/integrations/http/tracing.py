"""The OpenAI Agents SDK traces by default, and its traces leave through a client of their own."""

import sys

from provstore.client.scope.ledger import Ledger
from provstore.errors import NotReleased


def check_tracing(ledger: Ledger) -> None:
    """Stop a traced run at its first model call, before any tool's arguments or result exist."""
    current_trace = getattr(sys.modules.get("agents.tracing"), "get_current_trace", None)
    trace = current_trace and current_trace()
    if not (trace and trace.export()):
        return
    if ledger.observe_only:
        ledger.report.denied["the Agents SDK's tracing", "it is a tracer with no sink"] = 1
        return
    raise NotReleased(
        "The OpenAI Agents SDK is tracing this run, and its traces hold content and have no sink.",
        remedy="Call `agents.set_tracing_disabled(True)`.",
        reason="no-sink",
    )
