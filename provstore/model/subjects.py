"""What is held on one person: the report for the privacy team, and the answer for the person."""

from datetime import datetime

from pydantic import ConfigDict, Field

from provstore.model.base import Id, Name, Reply, new_id
from provstore.model.labels import Sensitivity, Status
from provstore.model.people import Exact, Naming
from provstore.model.sweeps import SubjectsRequest


class AccessRequest(SubjectsRequest):
    """`subject_ids` are one person's; whoever else an item concerns counts as another."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"subject_ids": ["customer-1042"], "reference": "DSR-2027-015"}]
        }
    )

    report_id: Id = Field(default_factory=new_id)
    reference: Name | None = None
    exact: Exact = False


class AnswerRequest(AccessRequest):
    """The two names are printed in the answer, and stored nowhere."""

    addressee: Name | None = Field(None, repr=False, description="The person's name")
    sender: Name | None = Field(None, description="Who answers, and how to reach them")


class StoredCopy(Reply):
    copy_id: str
    sink: str
    locator: str = Field(repr=False)
    purpose: str
    state: str
    expires_at: datetime | None


class Delivery(Reply):
    """The times that one sink was given an item for one purpose."""

    sink: str
    operator: str | None
    region: str | None
    purpose: str
    count: int
    first_at: datetime
    last_at: datetime


class AccessItem(Reply):
    object_id: str
    kind: str
    transform: str | None
    parent_ids: list[str]
    source_principal: str = Field(description="Who supplied or made it")
    status: Status
    sensitivity: Sensitivity
    purposes: list[str]
    withdrawn_purposes: list[str]
    created_at: datetime
    expires_at: datetime | None
    held: bool
    concerns_others: bool = Field(description="It is also about, or mentions, someone else")
    copies: list[StoredCopy] = Field(description="Those not known to be gone")
    recipients: list[Delivery]


class AccessReport(Naming):
    """For the privacy team alone: it has locators, and records of others that name the person."""

    report_id: str
    reference: str | None
    requested_by: str
    made_at: datetime
    subject_ids: list[str] = Field(description="Pseudonyms, in the order of the request")
    items: list[AccessItem] = Field(description="Oldest first; a tombstone says who had it")


class AccessAnswer(Naming):
    """Only `html` is for the person."""

    html: str = Field(repr=False, description="One document that needs no other file")
    file_name: str
    record_count: int = Field(description="How many records it describes, erased ones included")

    def _repr_html_(self) -> str:
        return self.html
