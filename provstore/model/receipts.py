"""Receipts: signed evidence of how a sweep stands. They can be handed to anyone.

So they hold no subject id or pseudonym, object id, locator or free text.
"""

from datetime import date, datetime
from typing import Literal

from pydantic import Field

from provstore.model.base import Reply
from provstore.model.sweeps import Recipient, SinkProgress, SweepState


class CopyOutcome(Reply):
    copy_id: str
    outcome: Literal["verified_absent", "never_found", "attested", "pending", "held", "failed"]
    cleared_at: datetime | None = None
    attested_by: str | None = None


class SinkReceipt(SinkProgress):
    copies: list[CopyOutcome]


class Receipt(Reply):
    format: Literal["provstore-receipt/1"] = "provstore-receipt/1"
    statement: str
    issued_at: datetime
    tenant: str
    sweep_id: str
    kind: str
    state: SweepState
    started_at: datetime
    completed_at: datetime | None
    reopened: int
    reference: str | None
    regulation: str | None
    received_on: date | None
    deadline: date | None
    subject_count: int
    envelope_count: int
    held_envelope_count: int
    sinks: list[SinkReceipt]
    recipients: list[Recipient]


class SignedReceipt(Reply):
    receipt: Receipt
    key_id: str = Field(description="Names the signing key; the receipt never brings the key")
    signature: str = Field(description="Ed25519 over `receipt` as canonical JSON, in base64")


class ReceiptKey(Reply):
    key_id: str
    public_key: str = Field(description="PEM")
