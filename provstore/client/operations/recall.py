"""Sweeps, holds, receipts and access reports."""

import time
from collections.abc import Iterable
from datetime import date
from typing import Any

from provstore.client.flow import Flow, Pause, get, operation, post, route
from provstore.client.operations.working import Working
from provstore.client.references import Refs, ids_of, listed
from provstore.model.base import checked
from provstore.model.receipts import ReceiptKey, SignedReceipt
from provstore.model.subjects import AccessReport, AccessRequest
from provstore.model.sweeps import (
    Attestation,
    Hold,
    HoldRequest,
    Holds,
    Notification,
    OpenCopies,
    OpenCopy,
    Readmission,
    SubjectsRequest,
    Sweep,
    SweepRequest,
    Sweeps,
)


class Recall(Working):
    @operation
    def sweep(
        self,
        /,
        kind: str,
        *,
        subject_ids: str | Iterable[str] = (),
        object_ids: Refs = (),
        **fields: Any,
    ) -> Flow[Sweep]:
        """Start a sweep; `fields` are those of `SweepRequest`.

        On return its effect holds for every descendant. Copies go in the background: see `wait`.
        """
        request = checked(
            SweepRequest,
            kind=kind,
            subject_ids=listed(subject_ids),
            object_ids=ids_of(object_ids),
            **fields,
        )
        return post("/v1/sweeps", request, Sweep)

    @operation
    def erase(self, /, subject_ids: str | Iterable[str] = (), **fields: Any) -> Flow[Sweep]:
        return Recall.sweep(self, "erase", subject_ids=subject_ids, **fields)

    @operation
    def get_sweep(self, sweep: Sweep | str, *, impact: bool = False) -> Flow[Sweep]:
        return get(_path(sweep, "", impact=impact or None), Sweep)

    @operation
    def sweeps(self, *, unfinished: bool = False, limit: int | None = None) -> Flow[Sweeps]:
        """The tenant's sweeps, newest first."""
        return get(route("/v1/sweeps", query={"unfinished": unfinished, "limit": limit}), Sweeps)

    @operation
    def wait(self, sweep: Sweep | str, *, timeout: float = 60) -> Flow[Sweep]:
        """The sweep once it is settled, or as it stands after `timeout`: check its `state`."""
        deadline, pause = time.monotonic() + timeout, 0.01
        while True:
            sweep = yield from Recall.get_sweep(self, sweep)
            if sweep.settled or time.monotonic() >= deadline:
                return sweep
            yield Pause(pause := min(pause * 1.5, 1.0))

    @operation
    def lift(self, sweep: Sweep | str) -> Flow[Sweep]:
        """End a restriction. Whatever other sweeps have done stays."""
        return post(_path(sweep, "/lift"), None, Sweep)

    @operation
    def recheck(self, sweep: Sweep | str) -> Flow[Sweep]:
        """Have every store read again; a copy that is back reopens the sweep."""
        return post(_path(sweep, "/recheck"), None, Sweep)

    @operation
    def open_copies(self, sweep: Sweep | str) -> Flow[list[OpenCopy]]:
        """The copies that are not yet gone, with their locators."""
        return (yield from get(_path(sweep, "/open-copies"), OpenCopies)).copies

    @operation
    def attest(
        self, sweep: Sweep | str, sink: str, statement: str, copy_ids: list[str] | None = None
    ) -> Flow[Sweep]:
        """Record the caller's word that `sink` no longer holds the sweep's open copies."""
        request = checked(Attestation, sink=sink, statement=statement, copy_ids=copy_ids)
        return post(_path(sweep, "/attestations"), request, Sweep)

    @operation
    def mark_notified(self, sweep: Sweep | str, sink: str) -> Flow[Sweep]:
        return post(_path(sweep, "/notifications"), checked(Notification, sink=sink), Sweep)

    @operation
    def hold(
        self,
        *,
        ground: str,
        owner: str,
        review_on: date | str,
        subject_ids: str | Iterable[str] = (),
        object_ids: Refs = (),
        hold_id: str | None = None,
    ) -> Flow[Hold]:
        """Stop every deletion of these subjects' or objects' data, later data included."""
        request = checked(
            HoldRequest,
            ground=ground,
            owner=owner,
            review_on=review_on,
            subject_ids=listed(subject_ids),
            object_ids=ids_of(object_ids),
            hold_id=hold_id,
        )
        return post("/v1/holds", request, Hold)

    @operation
    def holds(self) -> Flow[list[Hold]]:
        return (yield from get("/v1/holds", Holds)).holds

    @operation
    def release(self, hold: Hold | str) -> Flow[Hold]:
        hold_id = hold if isinstance(hold, str) else hold.hold_id
        return post(route("/v1/holds/{}/release", hold_id), None, Hold)

    @operation
    def readmit(self, subject_ids: str | Iterable[str]) -> Flow[Readmission]:
        """Let new data about erased subjects in again. What was erased stays erased."""
        request = checked(SubjectsRequest, subject_ids=listed(subject_ids))
        return post("/v1/readmissions", request, Readmission)

    @operation
    def receipt(self, sweep: Sweep | str) -> Flow[SignedReceipt]:
        """Signed evidence of how the sweep stands; `provstore.recall.receipts.verify` checks it."""
        return get(_path(sweep, "/receipt"), SignedReceipt)

    @operation
    def receipt_key(self) -> Flow[ReceiptKey]:
        return get("/v1/receipt-key", ReceiptKey)

    @operation
    def access_report(
        self, subject_ids: str | Iterable[str], *, reference: str | None = None
    ) -> Flow[AccessReport]:
        """Everything held on the one person whose ids these are. The request is recorded."""
        request = checked(AccessRequest, subject_ids=listed(subject_ids), reference=reference)
        return post("/v1/access-reports", request, AccessReport)


def _path(sweep: Sweep | str, action: str, **query: Any) -> str:
    sweep_id = sweep if isinstance(sweep, str) else sweep.sweep_id
    return route("/v1/sweeps/{}" + action, sweep_id, query=query)
