"""The asyncio client: the same operations as `Client`, awaited."""

import asyncio
import inspect
import itertools
from functools import cached_property
from typing import Any, Self

import aiohttp
from yarl import URL

from provstore.client.address import find_address
from provstore.client.flow import Awaiting, Call, Effect, Flow, Invoke, Pause, T
from provstore.client.operations import Operations
from provstore.client.replies import CHUNK_BYTES, pause_before_retry, refusal, unreachable
from provstore.errors import ProvstoreError


class AsyncClient(Operations, Awaiting):
    """Takes the arguments of `Client`. Use one instance within one event loop."""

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
        self._retries = retries
        self._timeout = aiohttp.ClientTimeout(sock_connect=min(5, timeout), sock_read=timeout)

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(headers=self._headers, timeout=self._timeout)

    async def close(self) -> None:
        if session := vars(self).pop("_session", None):
            await session.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def run(self, flow: Flow[T]) -> T:
        try:
            effect = next(flow)
            while True:
                try:
                    result = await self._perform(effect)
                except Exception as error:
                    effect = flow.throw(error)
                else:
                    effect = flow.send(result)
        except StopIteration as finished:
            return finished.value  # type: ignore[no-any-return]

    async def _perform(self, effect: Effect) -> Any:
        if isinstance(effect, Invoke):
            result = effect.function()
            return await result if inspect.isawaitable(result) else result
        if isinstance(effect, Pause):
            return await asyncio.sleep(effect.seconds)
        for attempt in itertools.count():
            try:
                return await self._send(effect)
            except ProvstoreError as error:
                await asyncio.sleep(pause_before_retry(effect, error, attempt, self._retries))
        return None

    async def _send(self, call: Call) -> bytes:
        try:
            async with self._session.request(
                call.method,
                URL(self.url + call.path, encoded=True),
                data=call.body and aiohttp.BytesPayload(call.body),
                headers={"Content-Type": call.content_type, **call.headers},
                allow_redirects=False,
            ) as response:
                if response.status >= 300:
                    raise refusal(response.status, await response.read())
                if call.open_stream is None:
                    return await response.read()
                take = call.open_stream()
                async for chunk in response.content.iter_chunked(CHUNK_BYTES):
                    take(chunk)
                return b""
        except (aiohttp.ClientError, TimeoutError) as error:
            raise unreachable(self.url, error) from None
