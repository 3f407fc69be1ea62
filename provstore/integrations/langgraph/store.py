"""Long-term memory behind the gate. Every method of the base class ends in `batch` or `abatch`."""

from collections.abc import Callable, Iterable

from langgraph.store.base import BaseStore, Item, Op, Result

from provstore.client.scope.context import awaiting, blocking
from provstore.integrations.langgraph.backend import Backend
from provstore.integrations.langgraph.memories import Memory, MemoryConnector
from provstore.integrations.langgraph.memory_flows import Batch, Remembering
from provstore.integrations.langgraph.places import place_of
from provstore.model.envelopes import Envelope


class GovernedStore(BaseStore):
    """A value below the minimum integrity of `sink` goes to the sink `quarantine` instead.

    There it is out of reach of `get` and `search` until it is verified and promoted. `identify`
    gives the object id of an item that was stored unwrapped. `embedder` is the sink that embeds
    the store's values and queries, if that is not the store itself. A search's filter is decided
    for `filter_sink`, which is `sink` unless given.
    """

    def __init__(
        self,
        store: BaseStore,
        sink: str,
        *,
        quarantine: str | None = None,
        embedder: str | None = None,
        filter_sink: str | None = None,
        identify: Callable[[Item], str | None] | None = None,
        most_hits: int = 1_000,
    ) -> None:
        self._store, self.sink, self.quarantine = Backend(store), sink, quarantine
        embedder = (embedder or sink) if self._store.embeds else None
        self._settings = sink, quarantine, embedder, filter_sink or sink, identify, most_hits
        self.supports_ttl, self.ttl_config = store.supports_ttl, store.ttl_config
        self.connector = MemoryConnector(self._store.batch, place_of(store))

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return blocking(self._using(self._store.batch).run(list(ops)))

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await awaiting(self._using(self._store.abatch).run(list(ops)))

    def candidates(self, namespace_prefix: tuple[str, ...] = ()) -> list[Memory]:
        """All that waits in quarantine and that the scope may see."""
        return blocking(self._using(self._store.batch).candidates(namespace_prefix))

    async def acandidates(self, namespace_prefix: tuple[str, ...] = ()) -> list[Memory]:
        return await awaiting(self._using(self._store.abatch).candidates(namespace_prefix))

    def promote(self, candidate: Memory, verified: Envelope | None) -> None:
        """Move a candidate into memory, under the envelope that its verification made."""
        blocking(self._using(self._store.batch).promote(candidate, verified))

    async def apromote(self, candidate: Memory, verified: Envelope | None) -> None:
        await awaiting(self._using(self._store.abatch).promote(candidate, verified))

    def _using(self, batch: Batch) -> Remembering:
        return Remembering(batch, *self._settings)
