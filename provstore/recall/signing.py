"""Signs a message as Standard Webhooks lays down."""

import hashlib
from datetime import UTC, datetime

from standardwebhooks import Webhook


class Signer:
    def __init__(self, secret: str | bytes) -> None:
        """Takes the `whsec_` text, or the key that it stands for."""
        self._webhook = Webhook(secret)

    def headers(self, about: str, body: str) -> dict[str, str]:
        """Messages `about` the same thing have one id, by which a recipient knows a retry."""
        message_id, now = (
            f"msg_{hashlib.sha256(about.encode()).hexdigest()[:32]}",
            datetime.now(UTC),
        )
        return {
            "content-type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._webhook.sign(message_id, now, body),
        }
