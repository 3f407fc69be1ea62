"""A vector store behind the gate.

Every method that the base class derives, `as_retriever` included, is built on the ones here.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, Self

from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.vectorstores import VectorStore

from provstore.client.flow import Flow, Invoke
from provstore.client.scope.context import awaiting, blocking, current_ledger, open_ledger
from provstore.client.scope.search import Sieve
from provstore.errors import InvalidRequest
from provstore.integrations.langchain import documents
from provstore.integrations.langchain.either_form import EitherForm, overrides
from provstore.integrations.langchain.embeddings import GovernedEmbeddings
from provstore.integrations.langchain.handlers import check_handlers
from provstore.integrations.langchain.indexing import Indexing
from provstore.integrations.langchain.places import place_of
from provstore.integrations.langchain.shelf import Run, Shelf
from provstore.integrations.searches import Search
from provstore.integrations.shared import AsyncMethods

# Choosing for diversity costs the square of the number chosen.
_MOST_DIVERSE = 128


def _searches(name: str) -> tuple[Any, Any]:
    """Both forms of a search that takes a query or a vector, then `k`."""

    def search(self: "GovernedVectorStore", *args: Any, **kwargs: Any) -> Any:
        return blocking(self._search(getattr(self._store, name), name, *args, **kwargs))

    async def asearch(self: "GovernedVectorStore", *args: Any, **kwargs: Any) -> Any:
        return await awaiting(self._search(getattr(self._awaited, name), name, *args, **kwargs))

    return search, asearch


class GovernedVectorStore(VectorStore):
    """`sink` names this one collection in the policy.

    Queries and documents are decided for `embedder`, and other arguments, such as a filter, for
    `filter_sink`; each is `sink` unless given. With `reader`, a search also drops what that sink
    may not see. `identify` gives the object id of a document that was stored unwrapped. A search
    looks at `most_hits` hits at most.
    """

    def __init__(
        self,
        store: VectorStore,
        sink: str,
        *,
        embedder: str | None = None,
        filter_sink: str | None = None,
        reader: str | None = None,
        identify: documents.Identify | None = None,
        most_hits: int = 1_000,
    ) -> None:
        for needed in ("delete", "get_by_ids"):
            if not (overrides(store, needed) or overrides(store, f"a{needed}")):
                raise InvalidRequest(
                    f"{type(store).__name__} has no `{needed}`, so its copies could not be erased "
                    "and read back.",
                    remedy="Add that method in a subclass, or use another store.",
                )
        self.sink, self.places = sink, {"": place_of(store)}
        self._store, self._sinks = store, [sink, reader] if reader else [sink]
        self._embedder, self._either_form = embedder or sink, EitherForm(store)
        self._describe = partial(documents.as_candidate, identify=identify)
        self._filter_sink, self._most_hits = filter_sink or sink, most_hits

    @property
    def embeddings(self) -> Embeddings | None:
        own = self._store.embeddings
        return None if own is None else GovernedEmbeddings(own, self._embedder)

    @classmethod
    def from_texts(cls, *args: Any, **kwargs: Any) -> Self:
        raise InvalidRequest(
            "A governed store wraps one that exists.",
            remedy="Use `GovernedVectorStore(store, sink)`, then `add_texts`.",
        )

    def add_documents(self, documents: list[Document], **kwargs: Any) -> list[str]:
        return blocking(self._add(self._store, blocking, documents, **kwargs))

    async def aadd_documents(self, documents: list[Document], **kwargs: Any) -> list[str]:
        return await awaiting(self._add(self._awaited, awaiting, documents, **kwargs))

    def get_by_ids(self, ids: Sequence[str], /) -> list[Document]:
        return blocking(self._get(self._store, ids))

    async def aget_by_ids(self, ids: Sequence[str], /) -> list[Document]:
        return await awaiting(self._get(self._awaited, ids))

    similarity_search, asimilarity_search = _searches("similarity_search")
    similarity_search_by_vector, asimilarity_search_by_vector = _searches(
        "similarity_search_by_vector"
    )
    similarity_search_with_score, asimilarity_search_with_score = _searches(
        "similarity_search_with_score"
    )
    similarity_search_with_relevance_scores, asimilarity_search_with_relevance_scores = _searches(
        "similarity_search_with_relevance_scores"
    )
    max_marginal_relevance_search, amax_marginal_relevance_search = _searches(
        "max_marginal_relevance_search"
    )
    max_marginal_relevance_search_by_vector, amax_marginal_relevance_search_by_vector = _searches(
        "max_marginal_relevance_search_by_vector"
    )

    def delete(self, ids: Sequence[str] | None = None, **kwargs: Any) -> bool | None:
        """Needs no scope, since the erasure worker calls it too; in one, it is also reported."""
        if not _named(ids, kwargs):
            return True
        if not open_ledger():
            return self._either_form.delete(list(ids or ()))
        return blocking(Shelf(self._either_form, blocking).remove(list(ids or ())))

    async def adelete(self, ids: Sequence[str] | None = None, **kwargs: Any) -> bool | None:
        if not _named(ids, kwargs):
            return True
        if not open_ledger():
            return await self._store.adelete(list(ids or ()))
        return await awaiting(Shelf(self._awaited, awaiting).remove(list(ids or ())))

    def present(self, locators: Sequence[str], /) -> list[str]:
        """Those of the store's ids that can still be read. With `delete`, it makes a connector."""
        get = self._either_form.get_by_ids
        found = [documents.locator_of(one) for one in get(list(locators))]
        if set(found) <= set(locators):
            return [str(locator) for locator in found]
        # The store gives ids back in a spelling of its own, or not at all.
        return [locator for locator in locators if get([locator])]

    @property
    def _awaited(self) -> AsyncMethods:
        self._either_form.note_loop()
        return AsyncMethods(self._store)

    def _add(
        self, store: Any, run: Run, given: Iterable[Document], ids: Any = None, **options: Any
    ) -> Flow[list[str]]:
        options = yield from Search(current_ledger()).options(options, self._filter_sink)
        indexing = Indexing(Shelf(store, run, options), self.sink, self._embedder)
        return (yield from indexing.add(list(given), ids))

    def _get(self, store: Any, ids: Sequence[str]) -> Flow[list[Document]]:
        sieve = Sieve(current_ledger(), *self._sinks)
        check_handlers()
        stored = (yield Invoke(partial(store.get_by_ids, list(ids)))) if ids else []
        return [
            documents.as_hit(one) for one in (yield from sieve.sift(map(self._describe, stored)))
        ]

    def _search(
        self, search: Callable[..., Any], name: str, *args: Any, **options: Any
    ) -> Flow[list[Any]]:
        ledger = current_ledger()
        check_handlers()
        is_text, asking = not name.endswith("by_vector"), Search(ledger)
        query = args[0] if args else options.pop("query" if is_text else "embedding")
        if is_text:
            query = yield from asking.query(query, self._embedder)
        options |= dict(zip(("k", "fetch_k", "lambda_mult"), args[1:], strict=False))
        options = yield from asking.options(options, self._filter_sink)
        k, is_diverse = options.pop("k", 4), name.startswith("max_marginal")

        def fetch(count: int) -> Flow[Any]:
            pool = {"fetch_k": max(options.get("fetch_k", 20), count)} if is_diverse else {}
            return (yield Invoke(partial(search, query, k=count, **options | pool)))

        most = min(self._most_hits, _MOST_DIVERSE) if is_diverse else self._most_hits
        sieve = Sieve(ledger, *self._sinks)
        return [*map(documents.as_hit, (yield from sieve.search(fetch, self._describe, k, most)))]


def _named(ids: Sequence[str] | None, options: dict[str, Any]) -> bool:
    if ids is None or options:
        raise InvalidRequest("A governed store deletes by id only.", remedy="Pass `ids` alone.")
    return bool(ids)
