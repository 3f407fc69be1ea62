"""PROV export: recorded as a disclosure, then streamed a page of the graph at a time."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable

from provstore.errors import NotFound
from provstore.exchange import outgoing_events as events
from provstore.exchange.names import StoreNames
from provstore.exchange.outgoing import Outgoing, labelled
from provstore.exchange.records import Record
from provstore.exchange.write import WRITERS
from provstore.model.access import Caller, Role
from provstore.model.exchange import ExportRequest
from provstore.server.graph.connection import Row
from provstore.server.service import people, subjects
from provstore.server.service.exchange.export_record import ExportRecord
from provstore.server.service.exchange.export_scope import Reading, pages
from provstore.server.state import Store

# In the order of writing: each sort refers only to those after it, and to envelopes.
_MAPPINGS: dict[str, Callable[[Outgoing, Row], Iterable[Record]]] = {
    "object": lambda out, row: [*out.envelope(row), *events.erasure(out, row)],
    "activity": Outgoing.activity,
    "verification": events.verification,
    "declassification": events.declassification,
    "renewal": events.renewal,
    "disclosure": events.disclosure,
    "sweep": events.sweep,
    "agent": Outgoing.agent,
}


def store_names(store: Store, caller: Caller) -> StoreNames:
    return StoreNames(store.keys.derive("prov-namespace", caller.tenant)[:8].hex())


async def export(store: Store, caller: Caller, request: ExportRequest) -> AsyncIterator[bytes]:
    """Whatever can refuse the request does so here, before the first byte."""
    caller.require(Role.PRIVACY)
    subjects.refuse_naming(request.subject_ids, recipient=request.recipient)
    reading = Reading(store, caller.tenant)
    named = await people.find(store, store.graph, caller, request.subject_ids, exact=False)
    for pseudonym in named.unmatched:
        raise NotFound(f"Nothing is about {pseudonym}.", field="subject_ids")
    scope, shared_ids = await reading.scope(request, named.ids)
    names = store_names(store, caller)
    record = ExportRecord(reading, request, names)
    await record.open(caller, named.ids, is_listed=scope is not None)
    out = Outgoing(names, scope, pseudonyms=request.pseudonyms)
    return _Export(reading, record, out, request).chunks(shared_ids)


class _Export:
    def __init__(
        self, reading: Reading, record: ExportRecord, out: Outgoing, request: ExportRequest
    ) -> None:
        self.reading, self.record, self.out = reading, record, out
        self.since = request.since and request.since.isoformat()
        self.writer = WRITERS[request.format](out.prefixes)

    async def chunks(self, shared_ids: set[str]) -> AsyncIterator[bytes]:
        out = self.out
        yield self.writer.start()
        (store,) = await self.reading.run("revision")
        yield self.write([out.store(store["revision"])])
        await self.want_events(shared_ids)
        for sort in _MAPPINGS:
            async for chunk in self.all_of(sort):
                yield chunk
        yield self.write(events.method(out, name) for name in sorted(out.wanted["method"]))
        yield self.write(events.recipients(out))
        for page in pages(out.wanted["object"] - (out.scope or set())):
            yield self.write(map(out.elided, page))
        rest = self.writer.finish()
        while (last := await asyncio.to_thread(next, rest, None)) is not None:
            yield last

    async def want_events(self, shared_ids: set[str]) -> None:
        for page in pages(self.out.scope or ()):
            terms = {"since": self.since, "shared_ids": [*shared_ids.intersection(page)]}
            (found,) = await self.reading.run("scope_events", ids=page, **terms)
            for sort, id_ in found["events"]:
                self.out.wanted[sort].add(id_)

    async def all_of(self, sort: str) -> AsyncIterator[bytes]:
        """Neo4j reads each page while the one before it is being written."""
        writing = None
        async for page in self.pages_of(sort):
            if sort == "object":
                await self.record.add(page)
            (found,) = await self.reading.run(f"export_{sort}", ids=page)
            if writing:
                yield await writing
            writing = asyncio.create_task(asyncio.to_thread(self.written, sort, found["rows"]))
            if self.out.scope is not None and sort in ("activity", "agent"):
                yield await writing
                writing = None
        if writing:
            yield await writing

    async def pages_of(self, sort: str) -> AsyncIterator[list[str]]:
        """Activities and agents name others of their sort, which are then wanted too."""
        if sort == "object" or (self.out.scope is None and sort != "sweep"):
            async for page in self.reading.pages_of(sort, self.out.scope):
                yield page
            return
        done: set[str] = set()
        while pending := self.out.wanted[sort] - done:
            done |= pending
            for page in pages(pending):
                yield page

    def write(self, records: Iterable[Record]) -> bytes:
        return self.writer.write(map(labelled, records))

    def written(self, sort: str, rows: list[Row]) -> bytes:
        mapping = _MAPPINGS[sort]
        return self.write([record for row in rows for record in mapping(self.out, row)])
