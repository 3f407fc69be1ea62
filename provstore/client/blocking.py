"""The blocking client. One instance is safe to share between threads."""

import itertools
import time
from typing import Any, Self

import urllib3

from provstore.client.address import find_address
from provstore.client.flow import Blocking, Call, Effect, Flow, Invoke, Pause, T
from provstore.client.operations import Operations
from provstore.client.replies import CHUNK_BYTES, pause_before_retry, refusal, unreachable
from provstore.errors import ProvstoreError


class Client(Operations, Blocking):
    """With no arguments it uses PROVSTORE_URL and PROVSTORE_TOKEN, or the local server."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        timeout: float = 600,
        retries: int = 3,
    ) -> None:
        address = find_address(url, token)
        self.url, self.token = address.url, address.token
        self._headers = address.headers
        self._prefix = urllib3.util.parse_url(self.url).path or ""
        self._retries = retries
        self._pool = urllib3.connection_from_url(
            self.url, maxsize=128, timeout=urllib3.Timeout(connect=min(5, timeout), read=timeout)
        )

    def close(self) -> None:
        self._pool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(self, flow: Flow[T]) -> T:
        try:
            effect = next(flow)
            while True:
                try:
                    result = self._perform(effect)
                except Exception as error:
                    effect = flow.throw(error)
                else:
                    effect = flow.send(result)
        except StopIteration as finished:
            return finished.value  # type: ignore[no-any-return]

    def _perform(self, effect: Effect) -> Any:
        if isinstance(effect, Invoke):
            return effect.function()
        if isinstance(effect, Pause):
            return time.sleep(effect.seconds)
        for attempt in itertools.count():
            try:
                return self._send(effect)
            except ProvstoreError as error:
                time.sleep(pause_before_retry(effect, error, attempt, self._retries))
        return None

    def _send(self, call: Call) -> bytes:
        try:
            response = self._pool.urlopen(
                call.method,
                self._prefix + call.path,
                call.body,
                {**self._headers, "Content-Type": call.content_type, **call.headers},
                retries=False,
                redirect=False,
                assert_same_host=False,
                preload_content=call.open_stream is None,
            )
            if response.status >= 300:
                raise refusal(response.status, response.data)
            if call.open_stream is None:
                return response.data
            take = call.open_stream()
            for chunk in response.stream(CHUNK_BYTES):
                take(chunk)
            return b""
        except urllib3.exceptions.HTTPError as error:
            raise unreachable(self.url, error) from None
