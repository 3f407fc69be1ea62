"""What a scope has read, and its one way to the server.

A child is never looser or longer-lived than its parents, and every sweep reaches it. So once a
product derives from all that was read, it stands for all of it: later products and decisions name
it alone, and edges grow with the number of steps instead of its square.
"""

import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any, Protocol, TypeAlias

from provstore.client.connection import Connection
from provstore.client.flow import Flow, post
from provstore.client.operations.sweeps.people import PeopleCalls
from provstore.client.references import Refs, ids_of, listed, with_lists
from provstore.client.scope.graph_runs import refuse_in_cached_node
from provstore.client.scope.handover import Headers, ids_in
from provstore.client.scope.observing import Observing
from provstore.client.scope.report import UNLABELLED, Report
from provstore.client.views.content import values_in
from provstore.client.views.tokens import Vault
from provstore.errors import InvalidRequest, ProvstoreError
from provstore.model.base import checked, new_id
from provstore.model.decisions import Decisions
from provstore.model.envelopes import RecordedEnvelope
from provstore.model.labels import NEEDS_EXPIRY
from provstore.model.steps import Step, StepRequest
from provstore.model.threads import Expiry, Kept

Row: TypeAlias = dict[str, Any]

# Each is told, on the calling thread, of every disclosure and of the ids of what was produced.
listeners: list[Callable[[Sequence[Decisions], Sequence[str]], None]] = []

# Clocks differ, and nobody minds that much.
_SLACK = timedelta(minutes=10)


class Rider(Protocol):
    """An open thread. It will hold what the scope reads, so its copies ride on each request."""

    def ride(self, made_ids: Sequence[str], hit_ids: Sequence[str], hits: int) -> Row | None:
        """A `ThreadWrite` for a step that makes these objects, or reads `hits` of those."""

    def rode(self, kept: Kept, asked_at: float) -> None: ...

    def leave(self) -> Flow[None]:
        """Confirm what was written, and give up the thread."""


class Ledger:
    def __init__(
        self,
        client: Any,
        *,
        purpose: str,
        subject: str | Iterable[str] | None = None,
        retention_days: float | None = None,
        renew: str | None = None,
        sensitivity: str | None = None,
        purposes: str | Iterable[str] | None = None,
        allowed_sinks: str | Iterable[str] = "*",
        agent: str | None = None,
        run_id: str | None = None,
        known: Any = (),
        observe_only: bool = False,
        continues: Headers | str | None = None,
    ) -> None:
        self.client, self.purpose, self.observe_only = client, purpose, observe_only
        self.entries = 0
        """How many blocks are running in the scope. A task may outlive them all."""
        self.threads: dict[Any, Rider] = {}
        self.rider: Rider | None = None
        self.linked_tags: set[str] | None = None
        """The search tags of all the subjects' ids, once a search has needed them."""
        self.subject_ids = [] if subject is None else listed(subject)
        if renew and not self.subject_ids:
            raise InvalidRequest("A scope with no `subject` has nothing to renew.", field="renew")
        self._basis = renew
        self.known = Vault([*values_in(known), *self.subject_ids])
        self.report = Report(observe_only)
        self.connection: Connection | Observing = (
            Observing(client._connection, self.report) if observe_only else client._connection
        )
        self.has_labels = bool(self.subject_ids or sensitivity)
        self.last: RecordedEnvelope | None = None
        self._maker = {"source_principal": agent, "run_id": run_id}
        self._labels: Row = {
            "subject_ids": self.subject_ids,
            "sensitivity": sensitivity,
            "purposes": listed(purpose if purposes is None else purposes),
            "allowed_sinks": listed(allowed_sinks),
            "retention_days": retention_days,
        }
        self._started_at = datetime.now(UTC)
        self._read: dict[str, None] = {}
        self.ever_read: set[str] = set()
        self._watches: dict[object, dict[str, None]] = {}
        self.answered_by: set[str] = set()
        """The sinks that have answered a request of a model's SDK in this scope."""
        self.set_aside: list[str] = []
        """What `rebuild` dropped from the parents. A graph's state may still hold it."""
        # Objects made here that are known to be about the scope's subjects.
        self._about_subjects: set[str] = set()
        self._lock = threading.Lock()
        # A header vouches for nothing: new content gets the labels that it would have without it.
        self._handed_over: set[str] = set()
        if continues is not None:
            self.read_headers(continues)

    @property
    def is_open(self) -> bool:
        return self.entries > 0

    @property
    def is_continued(self) -> bool:
        """Whether it has taken in another scope's lineage."""
        return bool(self._handed_over)

    @property
    def parent_ids(self) -> list[str]:
        """What the next product derives from."""
        with self._lock:
            return list(self._read)

    def read(self, objects: Refs, *, in_place_of: Iterable[str] = ()) -> None:
        """Note that the code now holds the content of these objects."""
        with self._lock:
            for id_ in in_place_of:
                self._read.pop(id_, None)
            self._read.update(dict.fromkeys(ids := ids_of(objects)))
            self.ever_read.update(ids)
            for watch in self._watches.values():
                watch.update(dict.fromkeys(ids))

    @contextmanager
    def watching(self) -> Iterator[Collection[str]]:
        """All that is read during the block, whether or not it had been read before."""
        key = object()
        with self._lock:
            read = self._watches[key] = {}
        try:
            yield read
        finally:
            with self._lock:
                del self._watches[key]

    def read_headers(self, headers: Headers | str) -> None:
        self._handed_over.update(ids := ids_in(headers))
        self.read(ids)

    def restore(self, content: Any, sink: str | None = None) -> Any:
        """`content` with values in place of the tokens that this scope's views made.

        With `sink`, only those of its views. Nothing is decided: to hand the result on, use `show`.
        """
        return self.known.restore(content, sink)

    def produced(self, envelopes: Sequence[RecordedEnvelope]) -> None:
        for envelope in envelopes:
            self.read(envelope, in_place_of=envelope.parent_ids)
            self.last = envelope

    def inheriting(self, transform: str | None, parent_ids: Sequence[str], **fields: Any) -> Row:
        """The request for content that is made from its parents and nothing else."""
        row: Row = {"object_id": new_id(), "transform": transform, "parent_ids": parent_ids}
        if not self._about_subjects.isdisjoint(parent_ids):
            self._about_subjects.add(fields.get("object_id") or row["object_id"])
        return row | self._maker | with_lists(fields)

    def bare(self, transform: str | None, parent_ids: Sequence[str], **fields: Any) -> Row:
        """The request for content that may hold anything: it also gets the scope's labels."""
        labels = self._labels | {"integrity": "UNTRUSTED"}
        if fields.get("expires_at"):
            del labels["retention_days"]
        row = self.inheriting(transform, parent_ids, **labels | fields)
        row["sensitivity"] = row["sensitivity"] or _least_sensitivity(row, self._handed_over)
        if "subject_ids" not in fields and not row.get("source_key"):
            if row["object_id"] in self._about_subjects:
                row["subject_ids"] = []  # a subject is linked where it enters, and inherited below
            self._about_subjects.add(row["object_id"])
        return row

    def product(self, transform: str, **fields: Any) -> Row:
        """The request for a step's result. Nobody vouches for the step, so it is not VERIFIED."""
        parent_ids = self.parent_ids
        ceiling = {} if self._handed_over.issuperset(parent_ids) else {"integrity": "ASSERTED"}
        return self.bare(transform, parent_ids, **ceiling | fields)

    def ask(
        self,
        sinks: Sequence[str] = (),
        object_ids: Iterable[str] = (),
        *,
        inputs: Sequence[Row] = (),
        outputs: Sequence[Row] = (),
        locators: Mapping[str, str] | None = None,
        provisional: Collection[str] = (),
        together: bool = False,
        hits: int = 0,
        rider: Rider | None = None,
    ) -> Flow[Step]:
        """Record `inputs`, decide for each sink and, if all is released, record `outputs`.

        For the sinks in `provisional` it is only a question: nothing is recorded as released.
        Nor is anything if the objects go `together`, and one of them is not allowed.
        A search gives `hits`: how many of the released objects it will read.
        """
        if not (rider or self.observe_only):
            refuse_in_cached_node()
        yield from self.renew()
        ids = list(dict.fromkeys(object_ids))
        decisions = [
            self.decision(sink, ids, locators, sink in provisional) | {"together": together}
            for sink in sinks
        ]
        # A revision that is known already keeps the id that it has.
        made_ids = [row["object_id"] for row in outputs if not row.get("source_key")]
        rider, asked_at = rider or self.rider, time.monotonic()
        keep = rider and rider.ride(made_ids, ids if hits else [], hits)
        try:
            request = checked(
                StepRequest, inputs=inputs, decisions=decisions, outputs=outputs, keep=keep
            )
            step = yield from post("/v1/steps", request, Step)
        except InvalidRequest as error:
            raise explained(error) from None
        self.note(step.disclosures, ids_of(step.outputs))
        if rider and step.kept:
            rider.rode(step.kept, asked_at)
        for envelope in step.outputs:
            if envelope.parent_ids and envelope.expires_at:
                self.note_expiry(
                    Expiry(object_id=envelope.object_id, expires_at=envelope.expires_at)
                )
        return step

    def renew(self) -> Flow[None]:
        """Comes before the first request, so that what the scope makes inherits the new time."""
        if not self._basis:
            return
        try:
            yield from PeopleCalls.renew(
                self.client,
                self._basis,
                subject_ids=self.subject_ids,
                retention_days=self._labels["retention_days"],
                purposes=self.purpose,
                daily=True,
                exact=True,
            )
        except ProvstoreError as error:
            if not self.observe_only:
                raise
            with self._lock:
                self.report.unrecorded[error.code] += 1
        self._basis = None

    def decision(
        self,
        sink: str,
        object_ids: Sequence[str],
        locators: Mapping[str, str] | None = None,
        provisional: bool = False,
    ) -> Row:
        """A `DecisionRequest` in this scope."""
        return {
            "sink": sink,
            "object_ids": object_ids,
            "purpose": self.purpose,
            "subject_ids": self.subject_ids,
            "locators": locators or {},
            "provisional": provisional,
            "observe_only": self.observe_only,
        }

    def leave_threads(self) -> Flow[None]:
        for thread in list(self.threads.values()):
            yield from thread.leave()

    def require_recorded(self, step: Step) -> None:
        """Raise what kept the step's rows from being recorded. An observer only counts it."""
        if step.refusal:
            refusal = ProvstoreError.from_problem(step.refusal)
            if not self.observe_only:
                raise refusal
            with self._lock:
                self.report.unrecorded[refusal.code] += 1

    def record(self, row: Row) -> Flow[Step]:
        """Record something that the code now holds."""
        step = yield from self.ask(outputs=[row])
        self.require_recorded(step)
        self.produced(step.outputs)
        return step

    def note(self, disclosures: Sequence[Decisions], produced_ids: Sequence[str] = ()) -> None:
        with self._lock:
            for disclosure in disclosures:
                reasons = [one.reason for one in disclosure.decisions if not one.allowed]
                self.report.allowed += len(disclosure.decisions) - len(reasons)
                self.report.denied.update((disclosure.sink, reason) for reason in reasons)
        for listener in listeners:
            listener(disclosures, produced_ids)

    def note_expiry(self, expiry: Expiry) -> None:
        """Report it if this object ends before the retention that the scope asked for."""
        if days := self._labels["retention_days"]:
            with self._lock:
                known = self.report.shortened
                limit = known.expires_at if known else self._started_at + timedelta(days) - _SLACK
                if expiry.expires_at < limit:
                    self.report.shortened = expiry

    def note_unlabelled(self, sink: str) -> None:
        with self._lock:
            self.report.denied[sink, UNLABELLED] += 1


def explained(error: InvalidRequest) -> InvalidRequest:
    """The server's error, in the terms of someone who never wrote the request."""
    if error.detail == NEEDS_EXPIRY:
        return InvalidRequest(error.detail, remedy="Pass `retention_days` to `client.scope`.")
    return error


def _least_sensitivity(row: Row, handed_over: set[str]) -> str:
    if row["subject_ids"]:
        return "PERSONAL"
    if not handed_over.issuperset(row["parent_ids"]):
        return "INTERNAL"
    raise InvalidRequest(
        "New content is entering a scope that names no subject.",
        remedy="Pass `subject` to `client.scope`, or `sensitivity` if it is nobody's data.",
    )
