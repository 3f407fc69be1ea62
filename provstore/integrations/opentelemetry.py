"""A span exporter that passes on only what is allowlisted, and the scope's decisions.

Spans are rebuilt instead of scrubbed, so whatever this module does not know of is left behind.
"""

import fnmatch
import re
from collections.abc import Iterable, Sequence
from typing import Any

from opentelemetry import trace
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import Event, ReadableSpan
from opentelemetry.sdk.trace.export import SpanExporter, SpanExportResult
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.util.types import Attributes

from provstore.client.references import listed
from provstore.client.scope.ledger import listeners
from provstore.model.decisions import Decisions, Verdict

# Semantic conventions whose values come from a fixed set, the deployment, or a count.
SAFE_ATTRIBUTES = (
    "db.operation.name",
    "db.system.name",
    "deployment.environment.name",
    "error.type",
    "exception.type",
    "gen_ai.operation.name",
    "gen_ai.provider.name",
    "gen_ai.request.model",
    "gen_ai.response.finish_reasons",
    "gen_ai.response.model",
    "gen_ai.usage.input_tokens",
    "gen_ai.usage.output_tokens",
    "http.request.method",
    "http.response.status_code",
    "http.route",
    "service.name",
    "service.namespace",
    "service.version",
    "telemetry.sdk.language",
    "telemetry.sdk.name",
    "telemetry.sdk.version",
)
# Those that scopes set, and those that `client.trace` gives.
_OWN = (
    *("object_ids", "decisions", "disclosure_ids", "policy_version", "truncated"),
    *("decision", "reason", "sink", "purpose", "disclosure_id", "sensitivity", "integrity"),
)
_NAMING = ("gen_ai.operation.name", "http.request.method", "http.route", "db.operation.name")
MOST_VALUES = 128


class GovernedSpanExporter(SpanExporter):
    """`attributes` adds to `SAFE_ATTRIBUTES`; `names` are those of spans and events to keep.

    Both take shell-style patterns. Any other span is named after its operation or its library.
    """

    def __init__(
        self,
        exporter: SpanExporter,
        *,
        attributes: str | Iterable[str] = (),
        names: str | Iterable[str] = (),
    ) -> None:
        self._exporter = exporter
        own = [f"provstore.{name}" for name in _OWN]
        self._attributes = _any_of([*SAFE_ATTRIBUTES, *own, *listed(attributes)])
        self._names = _any_of(["exception", *listed(names)])
        if annotate not in listeners:
            listeners.append(annotate)

    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        return self._exporter.export([self._rebuilt(span) for span in spans])

    def force_flush(self, timeout_millis: int = 30_000) -> bool:
        return self._exporter.force_flush(timeout_millis)

    def shutdown(self) -> None:
        self._exporter.shutdown()

    def _rebuilt(self, span: ReadableSpan) -> ReadableSpan:
        library = span.instrumentation_scope or InstrumentationScope("unknown")
        attributes = self._allowed(span.attributes)
        operation = " ".join(str(attributes[key]) for key in _NAMING if key in attributes)
        return ReadableSpan(
            name=span.name if self._names.match(span.name) else operation or library.name,
            context=span.context and _without_state(span.context),
            parent=span.parent and _without_state(span.parent),
            resource=Resource(self._allowed(span.resource.attributes)),
            attributes=attributes,
            events=[
                Event(event.name, self._allowed(event.attributes), event.timestamp)
                for event in span.events
                if self._names.match(event.name)
            ],
            links=[
                trace.Link(_without_state(link.context), self._allowed(link.attributes))
                for link in span.links
            ],
            kind=span.kind,
            status=trace.Status(span.status.status_code),
            start_time=span.start_time,
            end_time=span.end_time,
            instrumentation_scope=InstrumentationScope(library.name, library.version),
        )

    def _allowed(self, attributes: Attributes) -> dict[str, Any]:
        return {k: value for k, value in (attributes or {}).items() if self._attributes.match(k)}


def annotate(disclosures: Sequence[Decisions], produced_ids: Sequence[str]) -> None:
    """Add a request's outcome to the current span. A denied object is not named."""
    span = trace.get_current_span()
    if not span.is_recording():
        return
    for disclosure in disclosures:
        decided = disclosure.decisions
        told = (Verdict.ALLOW, Verdict.ALLOW_METADATA)
        _extend(span, "object_ids", [one.object_id for one in decided if one.decision in told])
        _extend(span, "decisions", [f"{disclosure.sink} {d.decision} {d.reason}" for d in decided])
        _extend(span, "disclosure_ids", [disclosure.disclosure_id])
        span.set_attribute("provstore.policy_version", disclosure.policy_version)
    _extend(span, "object_ids", produced_ids)


def _extend(span: trace.Span, name: str, values: Sequence[str]) -> None:
    key = f"provstore.{name}"
    merged = list(dict.fromkeys([*getattr(span, "attributes", {}).get(key, ()), *values]))
    if merged:
        span.set_attribute(key, merged[:MOST_VALUES])
    if len(merged) > MOST_VALUES:
        span.set_attribute("provstore.truncated", True)


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, patterns)))


def _without_state(context: trace.SpanContext) -> trace.SpanContext:
    """The trace state is free text from whoever made the incoming request."""
    return trace.SpanContext(
        context.trace_id, context.span_id, context.is_remote, context.trace_flags
    )
