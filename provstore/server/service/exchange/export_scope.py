"""Which envelopes an export holds."""

from collections.abc import AsyncIterator, Iterable, Iterator
from typing import Any, NamedTuple

from provstore.errors import NotFound
from provstore.model.batches import batches
from provstore.model.exchange import ExportRequest
from provstore.server.graph.connection import Row
from provstore.server.service.envelopes import lineage
from provstore.server.state import Store

PAGE = 1_000


def pages(ids: Iterable[str]) -> Iterator[list[str]]:
    return batches(sorted(ids), PAGE)


class Scope(NamedTuple):
    ids: set[str] | None
    """None stands for the whole tenant, whose ids are never all in memory."""
    shared_ids: set[str]
    """Documents about nobody, included because the rest could not be imported without them."""


class Reading:
    """One tenant's graph, a page at a time."""

    def __init__(self, store: Store, tenant: str) -> None:
        self.store, self.tenant = store, tenant

    async def run(self, name: str, **parameters: Any) -> list[Row]:
        return await self.store.graph.run(f"exchange/{name}", tenant=self.tenant, **parameters)

    async def ids(self, name: str, **parameters: Any) -> list[str]:
        return [id_ for row in await self.run(name, **parameters) for id_ in row["ids"]]

    async def all_ids(self, sort: str) -> AsyncIterator[list[str]]:
        page = await self.ids("all_ids", sort=sort, after="", limit=PAGE)
        while page:
            yield page
            is_last = len(page) < PAGE
            page = (
                [] if is_last else await self.ids("all_ids", sort=sort, after=page[-1], limit=PAGE)
            )

    async def scope(self, request: ExportRequest, pseudonyms: list[str]) -> Scope:
        named, shared = await self._named(request, pseudonyms), set[str]()
        if named and not request.object_ids:
            shared = await self._above(named, impersonal=True)
            named |= shared
        if request.since is None:
            return Scope(named, shared)
        changed: set[str] = set()
        since = request.since.isoformat()
        async for page in self.pages_of("object", named):
            changed.update(await self.ids("scope_changed", ids=page, since=since))
        return Scope(changed, shared)

    async def pages_of(self, sort: str, ids: Iterable[str] | None) -> AsyncIterator[list[str]]:
        if ids is None:
            async for page in self.all_ids(sort):
                yield page
        for page in pages(ids or ()):
            yield page

    async def _named(self, request: ExportRequest, pseudonyms: list[str]) -> set[str] | None:
        if request.object_ids:
            return await self._relatives(request)
        if pseudonyms:
            return set(await self.ids("scope_subjects", subject_ids=pseudonyms))
        if request.run_id:
            if object_ids := await self.ids("scope_run", run_id=request.run_id):
                return set(object_ids)
            raise NotFound(f"There is no run {request.run_id!r}.", field="run_id")
        return None

    async def _relatives(self, request: ExportRequest) -> set[str]:
        found = set(request.object_ids)
        for object_id in sorted(found.difference(await self.ids("scope_known", ids=[*found]))):
            raise lineage.unknown(object_id, "object_ids")
        if request.direction != "ancestors":
            found = set(await self.ids("scope_below", ids=[*found]))
        if request.direction != "descendants":
            found |= await self._above(found, impersonal=False)
        return found

    async def _above(self, ids: set[str], *, impersonal: bool) -> set[str]:
        found, pending = set[str](), ids
        while pending:
            next_up = await self.ids("scope_above", ids=[*pending], impersonal=impersonal)
            found |= (pending := set(next_up) - ids - found)
        return found
