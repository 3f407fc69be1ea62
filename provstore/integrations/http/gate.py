"""One request to a model: decide on all of it, record its answer, and reduce it for the sink.

An envelope holds no content, so the answer's is recorded by the same step, before the model is
called. A stream that is abandoned half way is therefore accounted for too.
"""

import json
from collections.abc import Callable
from typing import Any

import httpx2

from provstore.client.flow import Flow
from provstore.client.scope.context import current_ledger
from provstore.client.scope.ledger import Ledger
from provstore.client.scope.sinks import view_of_all
from provstore.client.views.outgoing import is_word
from provstore.errors import NotReleased
from provstore.integrations.http.head import Head
from provstore.integrations.http.tracing import check_tracing
from provstore.model import limits

# Stands for a body that is no JSON. The rule for redacting sinks refuses bytes as unreadable.
_OPAQUE = b"opaque"


def released(request: httpx2.Request, sink: str) -> Flow[httpx2.Request]:
    """The request as `sink` may see it. Raises `NotReleased` if it may not."""
    ledger, body = current_ledger(), _body_of(request)
    if "upgrade" in request.headers and not ledger.observe_only:
        raise NotReleased(
            "What is sent over a WebSocket cannot be decided.",
            remedy="Use the provider's HTTP API, or pass each message through `scope.show`.",
            reason="unreadable",
        )
    check_tracing(ledger)
    if not ledger.observe_only:
        _require_lineage_of_earlier_turn(ledger, body, sink)
    read = ledger.parent_ids
    prompt = ledger.bare("prompt", read)
    own_ids = [prompt["object_id"]]
    answer = ledger.inheriting("answer", own_ids, model=_model_of(body))
    step = yield from ledger.ask(
        [sink], read + own_ids, inputs=[prompt], outputs=[answer], together=True
    )

    def shown(content: Any) -> Any:
        view = view_of_all(ledger, step, content, own_ids, protocol=True)
        if not view:
            raise view.refusal()
        return view.content

    if (reduced := shown(body)) is not body:
        request = _with_body(request, reduced)
    if step.disclosures[0].view.redact and not ledger.observe_only:
        request = _with_head(request, Head(request, ledger.known), shown)
    if step.outputs:
        ledger.read(own_ids, in_place_of=read)
        ledger.produced(step.outputs)
        ledger.answered_by.add(sink)
    return request


def _require_lineage_of_earlier_turn(ledger: Ledger, body: Any, sink: str) -> None:
    """The provider would add that turn to the prompt, and the answer would lack its labels."""
    if not isinstance(body, dict) or ledger.is_continued or sink in ledger.answered_by:
        return
    for field in filter(body.get, ("previous_response_id", "conversation")):
        raise NotReleased(
            f"`{field}` names earlier turns, whose lineage this scope does not have.",
            remedy="Keep `scope.headers()` beside that id, and open the next scope with "
            "`continues=` those headers.",
            reason="no-lineage",
        )


def _body_of(request: httpx2.Request) -> Any:
    """An upload is never read here, so a sink that takes full payloads gets it as a stream."""
    try:
        return json.loads(request.content) if request.content else None
    except (httpx2.RequestNotRead, ValueError, RecursionError):
        return _OPAQUE


def _model_of(body: Any) -> str | None:
    model = body.get("model") if isinstance(body, dict) else None
    return str(model)[: limits.NAME_LENGTH] if is_word(model) else None


def _with_head(request: httpx2.Request, head: Head, shown: Callable[[Any], Any]) -> httpx2.Request:
    if not head.texts:
        return request
    reduced = shown({"metadata": head.texts})["metadata"]
    url, headers = head.replacing(dict(zip(head.texts, reduced, strict=True)))
    return httpx2.Request(
        request.method, url, headers=headers, content=request.content, extensions=request.extensions
    )


def _with_body(request: httpx2.Request, body: Any) -> httpx2.Request:
    headers = request.headers.copy()
    headers.pop("content-length", None)
    content = json.dumps(body, separators=(",", ":")).encode()
    return httpx2.Request(
        request.method, request.url, headers=headers, content=content, extensions=request.extensions
    )
