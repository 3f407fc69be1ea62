"""Decisions, copies and diagnostic windows, as the API has them."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from provstore.client.flow import Flow, operation, post, route
from provstore.client.references import Ref, Refs, id_of, ids_of, listed
from provstore.client.views.encryption import Sealed
from provstore.errors import NotReleased
from provstore.model.base import checked
from provstore.model.decisions import (
    REASONS,
    CopiesNoted,
    CopyIds,
    DecisionRequest,
    Decisions,
    Reading,
    ReadingRequest,
    Window,
    WindowRequest,
)
from provstore.model.policy import Comparison, ComparisonRequest, Policy
from provstore.model.steps import CopyLookup, CopyStandings


class DecisionCalls:
    @operation
    def decide(
        self,
        objects: Refs,
        sink: str,
        purpose: str,
        subject_ids: str | Iterable[str] = (),
        *,
        locators: Mapping[str, str] | None = None,
        stored_at: Mapping[str, datetime] | None = None,
        provisional: bool = False,
        together: bool = False,
        field_names: Mapping[str, list[str]] | None = None,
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
            stored_at=stored_at,
            provisional=provisional,
            together=together,
            field_names=field_names,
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
    def look_up_copies(self, sink: str, copies: Iterable[tuple[Ref, str]]) -> Flow[list[str]]:
        """For each `(object, locator)`: `new`, `known`, or `taken` by another current object."""
        places = [{"object_id": id_of(ref), "locator": locator} for ref, locator in copies]
        request = checked(CopyLookup, sink=sink, copies=places)
        return [*(yield from post("/v1/copies/lookup", request, CopyStandings)).standings]

    @operation
    def open_window(self, sink: str, incident: str, ends_at: datetime | str) -> Flow[Window]:
        """Let a diagnostic sink take content until `ends_at`. Needs the `approver` role."""
        request = checked(WindowRequest, sink=sink, incident=incident, ends_at=ends_at)
        return post("/v1/windows", request, Window)

    @operation
    def close_window(self, window: Window | str) -> Flow[Window]:
        """End a window early. Its copies stay until their own expiry."""
        window_id = window if isinstance(window, str) else window.window_id
        return post(route("/v1/windows/{}/close", window_id), None, Window)

    @operation
    def read_diagnostic(self, stored: str | bytes) -> Flow[Any]:
        """Decrypt what a diagnostic sink holds. It is recorded; needs `approver` or `privacy`."""
        sealed = Sealed(stored)
        request = checked(ReadingRequest, copy_id=sealed.copy_id)
        reading = yield from post("/v1/copies/read", request, Reading)
        if reading.encryption_key is None:
            cause = f"This diagnostic copy may not be read: {REASONS[reading.reason]}."
            raise NotReleased(cause, reason=reading.reason)
        return sealed.open(reading.encryption_key)

    @operation
    def compare_policy(
        self, policy: Policy, *, since: datetime | str | None = None
    ) -> Flow[Comparison]:
        """What `policy` would decide differently from the recorded past. Needs `privacy`."""
        request = checked(ComparisonRequest, policy=policy.without_connector_options(), since=since)
        return post("/v1/policy/comparison", request, Comparison)
