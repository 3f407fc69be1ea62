"""Points in Qdrant."""

import contextlib
import re
import uuid
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from qdrant_client import QdrantClient, models

from provstore.recall.connector import ConnectorError, StoreFault
from provstore.recall.connectors.scopes import Scopes
from provstore.recall.connectors.vectors import VectorOptions, existing


def connect(options: dict[str, Any], base: Path) -> "Qdrant":
    given = VectorOptions.model_validate(options)

    def open_client() -> QdrantClient:
        if given.path is None:
            return QdrantClient(
                given.url,
                api_key=given.api_key,
                timeout=given.timeout_seconds,
                check_compatibility=False,
            )
        try:
            return QdrantClient(path=existing(base / given.path, "meta.json"))
        except RuntimeError:
            raise StoreFault(
                "Another client has Qdrant's folder open; run the worker in that application."
            ) from None

    return Qdrant(open_client, given.collection)


class Qdrant:
    """A locator is a point's id; `COLLECTION/ID` for a list of collections.

    Given a function, it opens a client for each call, since a folder admits only one at a time.
    """

    def __init__(
        self, client: QdrantClient | Callable[[], QdrantClient], collection: str | Sequence[str]
    ) -> None:
        self._client = client
        self._scopes = Scopes(collection)

    def present(self, locators: Sequence[str]) -> list[str]:
        found: list[str] = []
        with self._open() as client:
            for name, ids in self._selections(client, locators):
                wanted = [id_ for spellings in ids.values() for id_ in spellings]
                stored = {point.id for point in client.retrieve(name, wanted, with_payload=False)}
                found += [locator for locator in ids if stored.intersection(ids[locator])]
        return found

    def delete(self, locators: Sequence[str]) -> None:
        with self._open() as client:
            for name, ids in self._selections(client, locators):
                points: list[Any] = [id_ for spellings in ids.values() for id_ in spellings]
                client.delete(name, models.PointIdsList(points=points), wait=True)

    def _open(self) -> contextlib.AbstractContextManager[QdrantClient]:
        if callable(self._client):
            return contextlib.closing(self._client())
        return contextlib.nullcontext(self._client)

    def _selections(
        self, client: QdrantClient, locators: Sequence[str]
    ) -> Iterator[tuple[str, dict[str, set[int | str]]]]:
        for name, ids in self._scopes.split(locators).items():
            if not client.collection_exists(name):
                raise self._scopes.fault(f"Qdrant has no collection {name}.")
            yield name, {locator: _spellings(id_) for locator, id_ in ids.items()}


def _spellings(id_: str) -> set[int | str]:
    """A server gives UUIDs back with dashes; a folder keeps them as they were written."""
    if re.fullmatch(r"0|[1-9][0-9]{0,19}", id_):
        return {int(id_)}
    try:
        parsed = uuid.UUID(id_)
    except ValueError:
        raise ConnectorError("The locator is neither a whole number nor a UUID.") from None
    return {id_, str(parsed), parsed.hex}
