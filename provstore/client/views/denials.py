"""A denial in words that lead to one fix: the object, its label, and what would allow it.

A decision is about a prompt or an answer, which only inherited its labels. Finding the ancestor
that set one takes two more requests, so it is done for a denial that someone will read.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from provstore.client.flow import Flow, get, route
from provstore.client.views.redaction import Redactor
from provstore.client.views.tokens import TOKEN
from provstore.errors import NotReleased, ProvstoreError
from provstore.model.envelopes import Envelope
from provstore.model.labels import ANY
from provstore.model.lineage import Explanation
from provstore.model.patterns import BUILT_IN_PATTERNS
from provstore.model.policy import PolicyInForce, Sink
from provstore.model.spelling import UUID

_NAMED = 3
_AGAIN = "where it is recorded, and record it again, since a stored label never loosens"
# By reason: the label that decided, and what would allow it.
LABELS = {
    "sink-not-allowed": ("allowed_sinks", f"Add {{sink!r}} to its `allowed_sinks` {_AGAIN}."),
    "purpose-not-allowed": ("purposes", f"Add {{purpose!r}} to its `purposes` {_AGAIN}."),
    "too-sensitive": (
        "sensitivity",
        "Leave it out, declassify it, or use a sink with a higher `maximum_sensitivity`.",
    ),
    "integrity-too-low": (
        "integrity",
        "Verify it, leave it out, or use a sink with a lower `minimum_integrity`.",
    ),
    "subject-out-of-scope": ("subject_ids", "Name all its subjects in the scope, or leave it out."),
    "many-subjects": ("subject_ids", "Leave it out, or use a sink that has `multi_subject`."),
    "purpose-withdrawn": ("withdrawn_purposes", "Leave it out, with all that was made from it."),
    "not-active": ("status", "Leave it out, with all that was made from it."),
    "expired": ("expires_at", "Leave it out, with all that was made from it."),
    "stale": ("stale", "Make it again from the source's current version."),
}


class _Words(NamedTuple):
    cause: str
    remedy: str


@dataclass(frozen=True, slots=True)
class Denial:
    object_id: str
    reason: str
    sink: str
    purpose: str
    known: tuple[str, ...] = field(repr=False)
    """Kept out of the message, since an application may have put one into an id."""
    traced: _Words | None = None

    @property
    def words(self) -> _Words:
        if self.traced:
            return self.traced
        label, remedy = LABELS[self.reason]
        cause = (
            f"The label is `{label}` of {self._hidden(self.object_id)!r}; "
            "`explain` shows where it was set."
        )
        return _Words(cause, remedy.format(sink=self.sink, purpose=self.purpose))

    def trace(self) -> Flow[Self]:
        """With the objects that set the label. If they cannot be read, it is still a denial."""
        if self.traced:
            return self
        try:
            path = route("/v1/envelopes/{}/explanation", self.object_id)
            explanation = yield from get(path, Explanation)
            sink = (yield from get("/v1/policy", PolicyInForce)).policy.sink(self.sink)
        except ProvstoreError:
            return self
        return replace(self, traced=self._in_words(explanation, sink))

    def _in_words(self, explanation: Explanation, sink: Sink) -> _Words:
        if self.reason == "purpose-not-allowed" and not {ANY, self.purpose} & {*sink.purposes}:
            return _Words(
                f"The sink's own `purposes` are {', '.join(sink.purposes)}.",
                f"Add {self.purpose!r} to them in the policy, or use another sink.",
            )
        label = LABELS[self.reason][0]
        origins = _origins(explanation, self._test(explanation, sink), label)
        named = [self._name(origin, label) for origin in origins[:_NAMED]]
        named += [f"{len(origins) - _NAMED} more"] if len(origins) > _NAMED else []
        limit = {
            "sensitivity": f" The sink takes at most {sink.maximum_sensitivity}.",
            "integrity": f" The sink takes at least {sink.minimum_integrity}.",
        }
        cause = f"`{label}` was set by {' and '.join(named)}.{limit.get(label, '')}"
        return _Words(cause, self.words.remedy)

    def _test(self, explanation: Explanation, sink: Sink) -> Callable[[Envelope], bool]:
        """Whether an ancestor carries the label that was denied."""
        denied = explanation.envelopes[0]
        names = {ANY, self.sink, *sink.groups}
        tests: dict[str, Callable[[Envelope], bool]] = {
            "sink-not-allowed": lambda one: names.isdisjoint(one.allowed_sinks),
            "purpose-not-allowed": lambda one: {ANY, self.purpose}.isdisjoint(one.purposes),
            "too-sensitive": lambda one: one.sensitivity.rank > sink.maximum_sensitivity.rank,
            "integrity-too-low": lambda one: one.integrity.rank < sink.minimum_integrity.rank,
            "subject-out-of-scope": lambda one: bool(one.subject_ids or one.many_subjects),
            "many-subjects": lambda one: one.many_subjects,
            "purpose-withdrawn": lambda one: (
                not {ANY, self.purpose}.isdisjoint(one.withdrawn_purposes)
            ),
            "not-active": lambda one: one.status != "ACTIVE",
            "expired": lambda one: one.expires_at == denied.expires_at,
            "stale": lambda one: one.stale,
        }
        return tests[self.reason]

    def _name(self, origin: Envelope, label: str) -> str:
        what = origin.transform or "a source"
        if origin.source_key and not (origin.subject_ids or origin.many_subjects):
            what = origin.source_key
        value = getattr(origin, label)
        shown = "" if label in ("subject_ids", "stale") else f", which has {_listed(value)}"
        return f"{self._hidden(origin.object_id)!r} ({self._hidden(what)}){shown}"

    def _hidden(self, name: str) -> str:
        patterns = {str(kind): text for kind, text in BUILT_IN_PATTERNS.items()}
        hidden = TOKEN.sub("...", Redactor(b"", self.known, patterns).redact(name, Counter()))
        # A random id may hold a short value by chance, and is of use only when it is whole.
        return name if UUID.fullmatch(name) and hidden != "..." else hidden


class Denied(NotReleased):
    """A `NotReleased` whose label can still be traced. A connection does so as it passes."""

    summary: str
    advice: str
    denial: Denial

    @classmethod
    def of(cls, denial: Denial, summary: str, advice: str) -> NotReleased:
        cause, remedy = denial.words
        kind = NotReleased if denial.traced else cls
        error = kind(
            f"{summary} {cause}".strip(), remedy=f"{advice} {remedy}".strip(), reason=denial.reason
        )
        if isinstance(error, cls):
            error.summary, error.advice, error.denial = summary, advice, denial
        return error

    def traced(self) -> Flow[NotReleased]:
        return self.of((yield from self.denial.trace()), self.summary, self.advice)

    def __reduce__(self) -> tuple[Any, ...]:
        # A task queue stores the errors of its tasks, and must not get the known values.
        return NotReleased, (self.detail,), {"remedy": self.remedy, "reason": self.reason}


def _origins(
    explanation: Explanation, fails: Callable[[Envelope], bool], label: str
) -> list[Envelope]:
    """The furthest ancestors that the label came down from without a break."""
    envelopes = {one.object_id: one for one in explanation.envelopes}
    origins, waiting = [], [explanation.envelopes[0]]
    seen = {explanation.object_id}
    for envelope in waiting:
        parents = [envelopes[id_] for id_ in envelope.parent_ids if id_ in envelopes]
        failing = [*filter(fails, parents)] if envelope.kind != "declassified" else []
        inherited = {id_ for parent in parents for id_ in parent.subject_ids}
        if not failing or (label == "subject_ids" and not inherited >= {*envelope.subject_ids}):
            origins.append(envelope)
        waiting += [parent for parent in failing if parent.object_id not in seen]
        seen.update(parent.object_id for parent in failing)
    return origins


def _listed(value: object) -> str:
    return (", ".join(value) or "none") if isinstance(value, list) else str(value)
