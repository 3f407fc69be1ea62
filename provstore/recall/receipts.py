"""Signing receipts, and checking them with no server."""

import base64
import hashlib
import json
from typing import Any

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from provstore.errors import InvalidDocument
from provstore.model.receipts import Receipt, ReceiptKey, SignedReceipt


class ReceiptRejected(InvalidDocument):
    """The file is a receipt, but the pinned key did not sign it as it stands."""

    usual_remedy = "Do not rely on it; `provstore receipt get` fetches a fresh one."


def sign(receipt: Receipt, key: Ed25519PrivateKey) -> SignedReceipt:
    signature = base64.b64encode(key.sign(_canonical(receipt.model_dump(mode="json"))))
    key_id = describe(key.public_key()).key_id
    return SignedReceipt(receipt=receipt, key_id=key_id, signature=signature.decode())


def describe(key: Ed25519PublicKey) -> ReceiptKey:
    pem = key.public_bytes(
        serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    key_id = hashlib.sha256(key.public_bytes_raw()).hexdigest()[:16]
    return ReceiptKey(key_id=key_id, public_key=pem.decode())


def verify(document: SignedReceipt | bytes | str, public_key: bytes | str) -> Receipt:
    """The receipt, if `public_key` (PEM, from a source that you trust) signed it unchanged."""
    key = _load(public_key.encode() if isinstance(public_key, str) else public_key)
    fields = _parse(document.model_dump_json() if isinstance(document, SignedReceipt) else document)
    if fields["key_id"] != (pinned := describe(key).key_id):
        raise ReceiptRejected(f"The receipt was not signed with the pinned key, {pinned}.")
    try:
        signature = base64.b64decode(fields["signature"], validate=True)
        key.verify(signature, _canonical(fields["receipt"]))
    except (InvalidSignature, ValueError, TypeError):
        raise ReceiptRejected("The receipt has been changed since it was signed.") from None
    return Receipt.model_validate(fields["receipt"])


def _canonical(receipt: Any) -> bytes:
    """RFC 8785, for a document whose keys are ASCII and whose numbers are whole."""
    return json.dumps(receipt, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def _load(pem: bytes) -> Ed25519PublicKey:
    try:
        key = serialization.load_pem_public_key(pem)
    except (ValueError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PublicKey):
        raise InvalidDocument(
            "The key is not an Ed25519 public key in PEM.",
            remedy="Use the server's receipt.pub, which `provstore receipt key` prints.",
        )
    return key


def _parse(document: bytes | str) -> dict[str, Any]:
    try:
        fields = json.loads(document, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict) or not fields.keys() >= SignedReceipt.model_fields.keys():
        raise InvalidDocument(
            "The file is not a signed receipt.", remedy="`provstore receipt get` fetches one."
        )
    if len(fields) > len(SignedReceipt.model_fields):
        raise ReceiptRejected("The receipt holds a part that its signature does not cover.")
    return fields


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # A person would read the first of two values, and the signature would cover the last.
    if len(fields := dict(pairs)) < len(pairs):
        raise ReceiptRejected("The receipt gives one field two values.")
    return fields
