"""Start-up: connect, check the key, migrate, prove the trigger, and start the background work."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import NamedTuple

from provstore.errors import SetupError, Unavailable
from provstore.model.policy import Policy
from provstore.server import secret_files
from provstore.server.background import beside
from provstore.server.graph import schema, trigger
from provstore.server.graph.connection import Graph
from provstore.server.graph.watch import Watch
from provstore.server.service import journal, policies
from provstore.server.service.admin import replay, respelling, tokens
from provstore.server.service.admin.policy_file import PolicyFile
from provstore.server.service.sweeps import seals, upkeep
from provstore.server.service.sweeps.requests import recovery
from provstore.server.state import Store
from provstore.settings import Settings


def _nothing(*_: object) -> None:
    pass


class Hooks(NamedTuple):
    """How the process that runs a store takes part."""

    # Raises for a policy that is valid, but that this process must not take up.
    vet_policy: Callable[[Policy], None] = _nothing
    on_new_policy: Callable[[Store], None] = _nothing
    on_breakdown: Callable[[], None] = _nothing


@asynccontextmanager
async def open_store(settings: Settings, hooks: Hooks | None = None) -> AsyncIterator[Store]:
    hooks, policy, graph = hooks or Hooks(), policies.load(settings), Graph(settings)
    try:
        is_new = await _is_empty(graph)
        keys = secret_files.load_keys(settings, may_create=is_new)
        store = Store(settings, graph, keys, policy)
        await schema.check(graph, keys.check)
        if not settings.without_trigger:
            await trigger.require_if_ever_had(graph)
        entries = journal.open_file(
            store, may_create=is_new or not secret_files.has_served(settings)
        )
        await schema.migrate(graph, keys.check, {2: partial(_to_format_2, store)})
        await respelling.load(store, entries.entries)
        if not (is_guarded := await trigger.install(graph)):
            store.warnings.append(trigger.NO_TRIGGER)
        await policies.open_connectors(store)
        await policies.keep(store)
        await tokens.keep_first(store, secret_files.admin_token(settings))
        secret_files.publish_receipt_key(settings, keys)
        await replay.catch_up(store, entries)
        watch = Watch(graph, is_guarded and not settings.without_trigger, hooks.on_breakdown)
        async with beside(watch.keep(), _work(store, hooks)):
            yield store
    finally:
        await graph.close()


async def _work(store: Store, hooks: Hooks) -> None:
    """Background work is durable, so it can start again under each new policy."""
    file = store.settings.policy and PolicyFile(store.settings.policy, hooks.vet_policy)
    while True:
        async with beside(*upkeep.loops(store)):
            store = await (file.next_store(store) if file else asyncio.Future())
            hooks.on_new_policy(store)


async def _to_format_2(store: Store) -> None:
    await seals.seal_completed(store)
    await respelling.migrate(store)
    await recovery.migrate(store)


async def _is_empty(graph: Graph) -> bool:
    try:
        return await schema.is_empty(graph)
    except Unavailable as error:
        raise SetupError(
            error.detail, remedy="Check PROVSTORE_NEO4J_URI, and that Neo4j is running."
        ) from error
