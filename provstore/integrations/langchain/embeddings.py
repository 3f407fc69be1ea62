"""The embeddings of a governed store, for code that takes them from it and calls them itself."""

from collections.abc import Callable
from functools import partial
from typing import Any

from langchain_core.embeddings import Embeddings

from provstore.client.flow import Flow, Invoke
from provstore.client.scope.context import awaiting, blocking, current_ledger
from provstore.integrations.searches import Search


class GovernedEmbeddings(Embeddings):
    def __init__(self, embeddings: Embeddings, sink: str) -> None:
        self._embeddings, self._sink = embeddings, sink

    def embed_query(self, text: str) -> Any:
        return blocking(self._embed(self._embeddings.embed_query, text))

    async def aembed_query(self, text: str) -> Any:
        return await awaiting(self._embed(self._embeddings.aembed_query, text))

    def embed_documents(self, texts: list[str]) -> Any:
        return blocking(self._embed(self._embeddings.embed_documents, texts))

    async def aembed_documents(self, texts: list[str]) -> Any:
        return await awaiting(self._embed(self._embeddings.aembed_documents, texts))

    def _embed(self, embed: Callable[[Any], Any], content: Any) -> Flow[Any]:
        released = yield from Search(current_ledger()).query(content, self._sink)
        return (yield Invoke(partial(embed, released)))
