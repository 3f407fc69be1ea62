"""Sweeps, holds and readmission."""

from datetime import date, datetime
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, JsonValue, model_validator

from provstore.model.base import Days, Id, Ids, Name, Reply, Request, SubjectIds, Text, Time, new_id
from provstore.model.envelopes import LabelRequest
from provstore.model.labels import NameSet
from provstore.model.people import Exact, Naming
from provstore.model.regulations import Right, deadlines, right_of
from provstore.model.sweep_kinds import KINDS, NARROWING, Kind, kind_of

SweepState = Literal["planned", "no_match", "fencing", "clearing", "complete", "lifting", "lifted"]

_REQUESTED: list[JsonValue] = [name for name, kind in KINDS.items() if kind.selectors]
_PARTICULAR = {name for kind in KINDS.values() for name in (*kind.selectors, *kind.options)}


class SweepRequest(Request):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "kind": "erase",
                    "subject_ids": ["customer-1042"],
                    "reference": "DSR-2026-014",
                    "regulation": "GDPR",
                    "received_on": "2026-12-04",
                    "dry_run": True,
                }
            ]
        }
    )

    sweep_id: Id = Field(default_factory=new_id)
    kind: str = Field(json_schema_extra={"enum": _REQUESTED})
    dry_run: bool = False
    exact: Exact = False

    subject_ids: SubjectIds = Field(default_factory=list, repr=False)
    object_ids: Ids = Field(default_factory=list)
    agent: Name | None = None
    run_id: Name | None = None
    verification_id: Id | None = None

    purposes: Annotated[NameSet, Field(min_length=1)] | None = None
    created_before: Time | None = None
    created_after: Time | None = None
    replacement_id: Id | None = None
    in_place: bool | None = Field(
        None, description="Whether the old object's copies now hold the replacement"
    )
    labels: LabelRequest | None = None
    basis: Name | None = Field(None, description="For a renewal: a basis of the policy")
    retention_days: Days | None = Field(None, description="From now; the basis's most if left out")
    daily: bool | None = Field(None, description="The same renewal is made once in a day (UTC)")

    reason: Text | None = None
    reference: Name | None = None
    regulation: Name | None = Field(None, description="GDPR and CCPA set the deadline")
    received_on: Annotated[date, Field(le=date(8999, 12, 31))] | None = None
    deadline: date | None = None

    @property
    def narrowed(self) -> bool:
        return KINDS[self.kind].strips and any(getattr(self, name) for name in NARROWING)

    @property
    def right(self) -> Right | None:
        return right_of(self.kind, self.replacement_id is not None)

    def due_on(self, today: date) -> date | None:
        """The deadline given, or else the one that the regulation sets."""
        due = deadlines(self.regulation, self.right, self.received_on or today)
        return self.deadline or (due.usual if due else None)

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if self.kind not in _REQUESTED:
            raise ValueError(f"kind: this must be one of {', '.join(map(str, _REQUESTED))}")
        kind = KINDS[self.kind]
        given = {name for name in _PARTICULAR if getattr(self, name)}
        for name in sorted(given.difference(kind.selectors, kind.options)):
            raise ValueError(f"{name}: a sweep of kind `{self.kind}` does not take this")
        if len(given.intersection(kind.selectors)) != 1:
            choices = ", ".join(kind.selectors)
            raise ValueError(f"a sweep of kind `{self.kind}` needs exactly one of {choices}")
        if given.intersection(NARROWING) and not self.subject_ids:
            raise ValueError("purposes and dates narrow `subject_ids` only")
        if kind.withdraws and not self.purposes:
            raise ValueError("purposes: say which purposes are withdrawn")
        if kind.renews and not self.basis:
            raise ValueError("basis: say on which basis of the policy the data is kept longer")
        if kind.relabels and (self.labels is None or self.labels == LabelRequest()):
            raise ValueError("labels: say which labels to tighten")
        if self.in_place and not (self.replacement_id and self.object_ids):
            raise ValueError("in_place: this needs `object_ids` and `replacement_id`")
        if self.replacement_id in self.object_ids:
            raise ValueError("replacement_id: an object cannot replace itself")
        return self


class SinkProgress(Reply):
    """The copies that a sweep accounts for in one sink, by how each stands."""

    sink: str
    connector: str | None = Field(description="Its kind; without one a worker or person must act")
    pending: int = 0
    held: int = 0
    failed: int = 0
    unaccounted: int = Field(0, description="Not shown by the store, for no known reason")
    verified_absent: int = 0
    never_found: int = 0
    attested: int = 0
    rechecking: int = Field(0, description="Cleared copies that a recheck has yet to read again")
    last_error: str | None = None

    @property
    def needs_person(self) -> bool:
        return self.connector in (None, "manual")

    @property
    def can_be_read(self) -> bool:
        return not self.needs_person and self.connector != "webhook"

    @property
    def is_moving(self) -> bool:
        """Whether its counts may yet change with nobody acting."""
        return bool(
            (self.rechecking and not self.last_error) or (self.pending and not self.needs_person)
        )

    @property
    def open(self) -> int:
        return self.pending + self.held + self.failed + self.unaccounted

    @property
    def total(self) -> int:
        return self.open + self.verified_absent + self.never_found + self.attested


class Recipient(Reply):
    """A sink that received content and keeps nothing that a sweep can reach."""

    sink: str
    operator: str | None
    region: str | None
    last_disclosed_at: datetime
    notified: bool


class Impact(Reply):
    """What a sweep reaches, object by object."""

    object_ids: list[str]
    held_ids: list[str]
    rebuild_ids: list[str] = Field(description="Reached, and made from something that survives")
    other_subject_ids: list[str] = Field(description="Pseudonyms of the others whom it touches")
    sinks_without_connector: list[str]
    kept_ids: list[str] = Field([], description="For a withdrawal: those of which a copy stays")
    revoked_ids: list[str] = Field(
        [], description="For a planned reclassification: what was trusted on these, and would go"
    )


class Sweep(Naming):
    sweep_id: str
    kind: str = Field(json_schema_extra={"enum": [*KINDS]})
    state: SweepState
    requested_by: str
    started_at: datetime
    completed_at: datetime | None = None
    reopened: int = Field(description="How often an outcome changed after it was complete")
    reason: str | None = None
    reference: str | None = None
    regulation: str | None = None
    received_on: date | None = None
    deadline: date | None = None
    subject_ids: list[str] = Field(description="Pseudonyms, in the order of the request")
    narrowed: bool = Field(False, description="It took only part of the subjects' data")
    purposes: list[str] | None = None
    created_after: datetime | None = None
    created_before: datetime | None = None
    envelope_count: int
    held_envelope_count: int
    left_envelope_count: int = Field(
        0, description="Not erased, as they have other purposes too; or not renewed in full"
    )
    basis: str | None = None
    renewed_until: datetime | None = None
    kept_copies: dict[str, int] = Field(
        {}, description="For a withdrawal: by sink, the copies that stay for another purpose"
    )
    sinks: list[SinkProgress]
    recipients: list[Recipient]
    impact: Impact | None = Field(None, description="In a dry run, or when asked for")
    repeats: str | None = Field(
        None, description="The sweep that has already done this, and stands for it"
    )

    @property
    def settled(self) -> bool:
        """Whether nothing is left to wait for."""
        return self.state not in ("fencing", "clearing", "lifting") and not any(
            sink.rechecking for sink in self.sinks
        )

    @property
    def rules(self) -> Kind:
        return kind_of(self.kind)

    @property
    def is_moving(self) -> bool:
        """Whether it may yet change with nobody acting."""
        if self.state in ("fencing", "lifting") or any(sink.is_moving for sink in self.sinks):
            return True
        return not (
            self.settled
            or self.held_envelope_count
            or any(s.open or s.rechecking for s in self.sinks)
        )

    @property
    def is_read_by_server(self) -> bool:
        return any(not sink.needs_person and sink.connector != "worker" for sink in self.sinks)

    def reopen_if_open(self) -> None:
        """Reads are not snapshots: a copy may have reopened between the state and the counts."""
        excused = sum(sink.unaccounted for sink in self.sinks) if self.rules.by_clock else 0
        if self.state == "complete" and sum(sink.open for sink in self.sinks) > excused:
            self.state, self.completed_at = "clearing", None


class SweepSummary(Reply):
    sweep_id: str
    kind: str
    state: SweepState
    started_at: datetime
    reference: str | None
    deadline: date | None


class Sweeps(Reply):
    sweeps: list[SweepSummary]
    truncated: bool


class OpenCopy(Reply):
    copy_id: str
    sink: str
    locator: str = Field(repr=False)
    state: str
    last_error: str | None


class OpenCopies(Reply):
    copies: list[OpenCopy]


class Attestation(Request):
    """A person's word that a sink no longer holds certain copies."""

    sink: Name
    statement: Text
    copy_ids: Ids | None = Field(None, description="All of the sink's open copies if left out")


class Attested(Reply):
    count: int


class Notification(Request):
    sink: Name


class HoldRequest(Request):
    hold_id: Id = Field(default_factory=new_id)
    subject_ids: SubjectIds = Field(default_factory=list, repr=False)
    object_ids: Ids = Field(default_factory=list)
    ground: Text
    owner: Name
    review_on: date
    exact: bool = Field(False, description="Also hold an id under which nothing is held yet")

    @model_validator(mode="after")
    def _holds_something(self) -> Self:
        if not (self.subject_ids or self.object_ids):
            raise ValueError("a hold needs `subject_ids` or `object_ids`")
        return self


class Hold(Naming):
    hold_id: str
    subject_ids: list[str]
    object_ids: list[str]
    ground: str
    owner: str
    review_on: date
    placed_by: str
    placed_at: datetime
    unreported_copy_ids: list[str] = Field(
        [], description="A worker had these when the hold came, and has not said if it deleted them"
    )
    released_by: str | None = None
    released_at: datetime | None = None


class Holds(Reply):
    holds: list[Hold]


class SubjectsRequest(Request):
    """Subject ids travel in a body, never in a URL."""

    subject_ids: Annotated[SubjectIds, Field(min_length=1, repr=False)]


class Readmission(Reply):
    subject_ids: list[str]
