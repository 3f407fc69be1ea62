"""Asks another system to delete, in a message signed as Standard Webhooks lays down."""

import json
from collections.abc import Sequence
from contextlib import closing
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, HttpUrl, ValidationError
from standardwebhooks.webhooks import EmptyWebhookSecretError

from provstore.model.base import Request, Text
from provstore.model.tasks import Task
from provstore.recall.connector import ConnectorError, StoreFault
from provstore.recall.connectors.options import TIMEOUT_SECONDS, Seconds
from provstore.recall.connectors.watchdog import cut_after
from provstore.recall.signing import Signer

ANSWER_BYTES = 2**20
# What a recipient answers when it trips over one copy. Any other refusal is of the whole message.
_PERHAPS_ONE_COPY = {400, 404, 409, 410, 413, 422, 423, 500}


class Options(Request):
    url: HttpUrl
    secret: Text
    timeout_seconds: Seconds = TIMEOUT_SECONDS


class Answer(BaseModel):
    deleted: list[str]


def connect(options: dict[str, Any], base: Path) -> "Webhook":
    given = Options.model_validate(options)
    try:
        return Webhook(str(given.url), given.secret, timeout_seconds=given.timeout_seconds)
    except (ValueError, EmptyWebhookSecretError):
        raise ConnectorError("secret: It must be `whsec_` and then a key in base64.") from None


class Webhook:
    """A copy is attested only when the answer names it: any endpoint can say 200."""

    def __init__(self, url: str, secret: str, *, timeout_seconds: float = TIMEOUT_SECONDS) -> None:
        self._url = urlsplit(url)
        self.timeout_seconds = timeout_seconds
        self._signer = Signer(secret)

    def ask(self, tasks: Sequence[Task]) -> list[str]:
        copies = [task.model_dump() for task in sorted(tasks, key=lambda task: task.copy_id)]
        body = json.dumps({"type": "copies.delete", "data": {"copies": copies}})
        headers = self._signer.headers(json.dumps([copy["copy_id"] for copy in copies]), body)
        status, answer = self._post(body, headers)
        if not 200 <= status < 300:
            fault = ConnectorError if status in _PERHAPS_ONE_COPY else StoreFault
            raise fault(f"The recipient answered with HTTP status {status}.")
        if len(answer) > ANSWER_BYTES:
            raise StoreFault(f"The recipient's answer is longer than {ANSWER_BYTES // 2**20} MiB.")
        try:
            return Answer.model_validate_json(answer).deleted
        except ValidationError:
            return []

    def _post(self, body: str, headers: dict[str, str]) -> tuple[int, bytes]:
        url, seconds = self._url, self.timeout_seconds
        kind = HTTPSConnection if url.scheme == "https" else HTTPConnection
        with closing(kind(url.netloc.rpartition("@")[2], timeout=seconds)) as connection:
            connection.connect()
            with cut_after(seconds, connection.sock.fileno(), "The recipient"):
                target = url._replace(scheme="", netloc="", fragment="").geturl()
                connection.request("POST", target, body, headers)
                with connection.getresponse() as response:
                    return response.status, response.read(ANSWER_BYTES + 1)
