"""Decisions, copies and diagnostic windows, as the API has them."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from provstore.client.flow import Flow, operation, post
from provstore.client.references import Refs, ids_of, listed
from provstore.model.base import checked
from provstore.model.decisions import (
    CopiesNoted,
    CopyIds,
    DecisionRequest,
    Decisions,
    Window,
    WindowRequest,
)


class Deciding:
    @operation
    def decide(
        self,
        objects: Refs,
        sink: str,
        purpose: str,
        subject_ids: str | Iterable[str] = (),
        *,
        locators: Mapping[str, str] | None = None,
        observe_only: bool = False,
        disclosure_id: str | None = None,
    ) -> Flow[Decisions]:
        """Ask whether `sink` may see each object. `locators` registers copies before a write."""
        request = checked(
            DecisionRequest,
            object_ids=ids_of(objects),
            sink=sink,
            purpose=purpose,
            subject_ids=listed(subject_ids),
            locators=locators,
            observe_only=observe_only,
            disclosure_id=disclosure_id,
        )
        return post("/v1/decisions", request, Decisions)

    @operation
    def confirm_copies(self, copy_ids: str | Iterable[str]) -> Flow[CopiesNoted]:
        """Say that registered copies are written."""
        return post("/v1/copies/confirm", checked(CopyIds, copy_ids=listed(copy_ids)), CopiesNoted)

    @operation
    def report_deleted(self, copy_ids: str | Iterable[str]) -> Flow[CopiesNoted]:
        """Say that the application has deleted these copies itself, or never wrote them."""
        return post("/v1/copies/deleted", checked(CopyIds, copy_ids=listed(copy_ids)), CopiesNoted)

    @operation
    def open_window(self, sink: str, incident: str, ends_at: datetime | str) -> Flow[Window]:
        """Let a diagnostic sink take content until `ends_at`. Needs the `approver` role."""
        request = checked(WindowRequest, sink=sink, incident=incident, ends_at=ends_at)
        return post("/v1/windows", request, Window)
