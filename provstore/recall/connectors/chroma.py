"""Records in Chroma."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, cast

import chromadb
import urllib3
from chromadb.api import ClientAPI
from chromadb.config import DEFAULT_DATABASE, DEFAULT_TENANT, Settings
from chromadb.errors import NotFoundError

from provstore.model.base import Name
from provstore.recall.connectors.scopes import Scopes
from provstore.recall.connectors.vectors import VectorOptions, existing


class Options(VectorOptions):
    tenant: Name = DEFAULT_TENANT
    database: Name = DEFAULT_DATABASE


def connect(options: dict[str, Any], base: Path) -> "Chroma":
    given = Options.model_validate(options)

    def open_client() -> ClientAPI:
        common: dict[str, Any] = {
            "settings": Settings(anonymized_telemetry=False),
            "tenant": given.tenant,
            "database": given.database,
        }
        if given.path is not None:
            folder = existing(base / given.path, "chroma.sqlite3")
            return chromadb.PersistentClient(folder, **common)
        return _http_client(given.url or "", given, common)

    return Chroma(open_client, given.collection)


def _http_client(url: str, given: Options, common: dict[str, Any]) -> ClientAPI:
    """Chroma's client has no time-out and calls the server as it is built, so ours goes first."""
    heartbeat = f"{url.rstrip('/')}/api/v2/heartbeat"
    urllib3.request("GET", heartbeat, timeout=given.timeout_seconds, retries=False)
    headers = {"x-chroma-token": given.api_key} if given.api_key else None
    client = chromadb.HttpClient(url, headers=headers, **common)
    cast(Any, client)._server._session.timeout = given.timeout_seconds
    return client


class Chroma:
    """A locator is a record's id; `COLLECTION/ID` for a list of collections.

    Given a function, it calls that for the client at first use.
    """

    def __init__(
        self, client: ClientAPI | Callable[[], ClientAPI], collection: str | Sequence[str]
    ) -> None:
        self._client = client
        self._scopes = Scopes(collection)

    def present(self, locators: Sequence[str]) -> list[str]:
        found: list[str] = []
        for collection, ids in self._selections(locators):
            stored = set(collection.get(ids=list(ids.values()), include=[])["ids"])
            found += [locator for locator, id_ in ids.items() if id_ in stored]
        return found

    def delete(self, locators: Sequence[str]) -> None:
        for collection, ids in self._selections(locators):
            collection.delete(ids=list(ids.values()))

    def _selections(
        self, locators: Sequence[str]
    ) -> Iterator[tuple[chromadb.Collection, dict[str, str]]]:
        if callable(self._client):
            self._client = self._client()
        for name, ids in self._scopes.split(locators).items():
            try:
                collection = self._client.get_collection(name, embedding_function=None)
            except NotFoundError:
                raise self._scopes.fault(f"Chroma has no collection {name}.") from None
            yield collection, ids
