"""Decisions for a recipient, the copies that it keeps, and diagnostic windows."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Self

from pydantic import ConfigDict, Field, model_validator

from provstore.model import limits
from provstore.model.base import Id, Ids, Locator, Name, Reply, Request, SubjectIds, Time, new_id
from provstore.model.labels import ANY, Integrity, Sensitivity


class Verdict(StrEnum):
    ALLOW = "ALLOW"
    ALLOW_METADATA = "ALLOW_METADATA"
    QUARANTINE = "QUARANTINE"
    DENY = "DENY"


REASONS = {
    "unknown": "the store has no such object",
    "not-active": "it is restricted, revoked or erased",
    "expired": "it is past its expiry",
    "stale": "its source has a newer version, and the sink takes current data only",
    "sink-not-allowed": "its `allowed_sinks` names neither the sink nor one of its groups",
    "purpose-not-allowed": "the purpose is not among both its own and the sink's",
    "purpose-withdrawn": "someone whom it concerns has withdrawn that purpose",
    "subject-out-of-scope": "it concerns a subject outside the request's scope",
    "many-subjects": "it concerns over 32 subjects, and the sink is not `multi_subject`",
    "metadata-only": "the sink takes metadata only",
    "window-closed": "the sink takes content only as a copy, while a diagnostic window is open",
    "too-sensitive": "it is above the sink's maximum sensitivity",
    "integrity-too-low": "it is below the sink's minimum integrity",
    "field-not-listed": "it is a field that the sink's `fields` does not list",
    "copy-gone": "that copy has been recalled, overwritten or deleted",
    "locator-taken": "another tenant keeps a copy at that locator, in the same store",
    "locator-busy": "an earlier copy at that locator is being deleted; ask again shortly",
    "allowed": "no rule stands against it",
}


class DecisionRequest(Request):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "object_ids": ["summary-1"],
                    "sink": "archive",
                    "purpose": "complaint-investigation",
                    "subject_ids": ["customer-1042"],
                    "locators": {"summary-1": "2027/summary-1.txt"},
                }
            ]
        }
    )

    disclosure_id: Id = Field(default_factory=new_id)
    object_ids: Annotated[Ids, Field(min_length=1)]
    sink: Name
    purpose: Name
    subject_ids: SubjectIds = Field(default_factory=list, description="The subjects in scope")
    locators: dict[Id, Locator] = Field(
        default_factory=dict,
        max_length=limits.BATCH_ROWS,
        repr=False,
        description="Where each object's copy is about to be written",
    )
    stored_at: dict[Id, Time] = Field(
        default_factory=dict,
        max_length=limits.BATCH_ROWS,
        description="For copies that are already there: when each was made",
    )
    provisional: bool = Field(
        False, description="No content goes out on this answer; another request comes first"
    )
    together: bool = Field(
        False, description="The objects go out as one: if any is not allowed, none is released"
    )
    field_names: dict[Id, list[str]] = Field(
        default_factory=dict,
        max_length=limits.BATCH_ROWS,
        repr=False,
        description="For an object that stands only for fields of a record, their names; not kept",
    )
    observe_only: bool = Field(
        False, description="The caller releases the content whatever is decided, and says so"
    )

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.purpose == "*":
            raise ValueError('purpose: a request has one real purpose, not "*"')
        if (self.provisional or self.together) and self.locators:
            raise ValueError("locators: a request that is `provisional` or `together` takes none")
        if self.stored_at and not (self.observe_only and self.stored_at.keys() <= {*self.locators}):
            raise ValueError("stored_at: this needs `observe_only`, and a locator for each key")
        for name in ("locators", "field_names"):
            if not getattr(self, name).keys() <= set(self.object_ids):
                raise ValueError(f"{name}: each key must be one of `object_ids`")
        return self


def lists_field(fields: list[str] | None, name: str | None) -> bool:
    """Whether a sink's `fields` lets it see the field `name`."""
    return fields is None or fields == [ANY] or name in fields


class Decision(Reply):
    object_id: str
    decision: Verdict
    reason: str
    copy_id: str | None = None
    sensitivity: Sensitivity | None = None
    integrity: Integrity | None = None
    canary_ids: list[str]
    version: str | None = None
    encryption_key: str | None = Field(None, repr=False, description="Hex; for a diagnostic copy")

    @property
    def allowed(self) -> bool:
        return self.decision is Verdict.ALLOW

    @property
    def explanation(self) -> str:
        return REASONS.get(self.reason, self.reason)


class ViewRules(Reply):
    """How the caller must reduce allowed content for this sink."""

    fields: list[str] | None
    redact: bool
    patterns: dict[str, str]
    detector: str | None
    fallback: str | None
    token_key: str = Field(repr=False, description="Hex; one for each tenant and subject scope")
    window_id: str | None = None


class Decisions(Reply):
    disclosure_id: str
    sink: str
    purpose: str
    policy_version: str
    decisions: list[Decision] = Field(description="One for each of `object_ids`, in their order")
    view: ViewRules
    lease_until: datetime = Field(description="Write and confirm the copies before this time")


class CopyIds(Request):
    copy_ids: Ids


class CopiesNoted(Reply):
    copy_ids: list[str]
    recalled_ids: list[str] = Field(description="Those that a sweep has claimed and will delete")


class WindowRequest(Request):
    window_id: Id = Field(default_factory=new_id)
    sink: Name
    incident: Name
    ends_at: Time = Field(description="At most a day from now")


class Window(Reply):
    window_id: str
    sink: str
    incident: str
    approver: str
    opened_at: datetime
    ends_at: datetime
    closed_by: str | None = Field(None, description="Who ended it early")


class ReadingRequest(Request):
    disclosure_id: Id = Field(default_factory=new_id)
    copy_id: Id


class Reading(Reply):
    """Whether a diagnostic copy may be read, and if so its key."""

    object_id: str
    decision: Verdict
    reason: str
    encryption_key: str | None = Field(None, repr=False)
