"""Any retriever behind the gate. For a governed vector store, `as_retriever` already is."""

from collections.abc import Callable
from functools import partial
from typing import Any

from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import Runnable
from pydantic import PrivateAttr

from provstore.client.flow import Flow, Invoke
from provstore.client.scope.context import awaiting, blocking, current_ledger
from provstore.client.scope.search import Sieve
from provstore.integrations.langchain import documents
from provstore.integrations.searches import Search


class GovernedRetriever(BaseRetriever):
    """Gives the first `k` results that `sink` may see, so set the wrapped one to fetch more.

    The query is decided for `embedder`, which is `sink` unless given. `identify` gives the object
    id of a document that no governed store wrote.
    """

    sink: str = ""
    embedder: str | None = None
    k: int | None = None
    identify: documents.Identify | None = None
    _retriever: Runnable[str, list[Document]] = PrivateAttr()

    def __init__(self, retriever: Runnable[str, list[Document]], sink: str, **fields: Any) -> None:
        super().__init__(**fields)
        self._retriever, self.sink = retriever, sink

    def _get_relevant_documents(self, query: str, *, run_manager: Any, **kwargs: Any) -> Any:
        return blocking(self._retrieve(self._retriever.invoke, query, kwargs))

    async def _aget_relevant_documents(self, query: str, *, run_manager: Any, **kwargs: Any) -> Any:
        return await awaiting(self._retrieve(self._retriever.ainvoke, query, kwargs))

    def _retrieve(
        self, invoke: Callable[..., Any], query: str, options: dict[str, Any]
    ) -> Flow[list[Document]]:
        ledger = current_ledger()
        asked = yield from Search(ledger).query(
            [query, options] if options else query, self.embedder or self.sink
        )
        query, options = asked if options else (asked, {})
        # The caller's callbacks would be shown the results before the gate.
        hits = yield Invoke(partial(invoke, query, {"callbacks": []}, **options))
        candidates = (documents.as_candidate(hit, self.identify) for hit in hits)
        found = yield from Sieve(ledger, self.sink).sift(candidates, self.k)
        return [documents.as_hit(candidate) for candidate in found]
