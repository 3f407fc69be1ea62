"""Runs a flow as the calling code needs it run, whichever kind of client the scope has."""

import asyncio
from typing import Any
from weakref import WeakKeyDictionary

from provstore.client.awaiting import AsyncClient
from provstore.client.blocking import Client
from provstore.client.flow import Call, Effect, Flow, T
from provstore.client.scope.context import current_scope

_twins: WeakKeyDictionary[AsyncClient, Client] = WeakKeyDictionary()


def blocking(flow: Flow[T]) -> T:
    client: Client | AsyncClient = current_scope().client
    if isinstance(client, AsyncClient):
        # Frameworks run synchronous steps of an asynchronous program on threads.
        if client not in _twins:
            _twins[client] = Client(client.url, client.token)
        client = _twins[client]
    return client.run(flow)


async def awaiting(flow: Flow[T]) -> T:
    client = current_scope().client
    return await (client if isinstance(client, AsyncClient) else _OnThreads(client)).run(flow)


class _OnThreads(AsyncClient):
    """Sends a blocking client's requests from threads; the user's own calls stay on the loop."""

    def __init__(self, client: Client) -> None:
        self._client = client

    async def _perform(self, effect: Effect) -> Any:
        if isinstance(effect, Call):
            return await asyncio.to_thread(self._client._perform, effect)
        return await super()._perform(effect)
