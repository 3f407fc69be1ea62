"""Erasure tasks: one for each copy that a worker must delete and read back."""

from typing import Annotated, Literal

from pydantic import Field

from provstore.model import limits
from provstore.model.base import Id, Name, Reply, Request, Text

# `pending`: the store accepted the deletion but still shows the copy.
Outcome = Literal["verified_absent", "never_found", "attested", "pending", "failed"]


class TaskClaim(Request):
    sink: Name
    limit: Annotated[int, Field(ge=1, le=limits.BATCH_ROWS)] = 1_000


class Task(Reply):
    copy_id: str
    locator: str = Field(repr=False)


class TaskLease(Reply):
    lease_id: str
    sink: str
    seconds: float = Field(description="Report within this time, or they are handed out again")
    tasks: list[Task]


class TaskReport(Request):
    copy_id: Id
    outcome: Outcome
    error: Text | None = None


class TaskReports(Request):
    lease_id: Id
    sink: Name
    reports: Annotated[list[TaskReport], Field(max_length=limits.BATCH_ROWS)]


class ReportsTaken(Reply):
    accepted: int = Field(description="A report under a lease that another worker took is ignored")
