"""The operations of a governed memory store, as flows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeAlias

from langgraph.store.base import GetOp, Item, ListNamespacesOp, Op, PutOp, SearchOp

from provstore.client.flow import Flow, Invoke
from provstore.client.scope.context import current_ledger
from provstore.client.scope.copies import Keeper, rows_for
from provstore.client.scope.ledger import Ledger, Row
from provstore.client.scope.search import Candidate, Sieve, subject_tags
from provstore.client.views import view as views
from provstore.errors import InvalidRequest, NotFound, NotReleased
from provstore.integrations.langgraph import memories
from provstore.integrations.langgraph.memories import KEY, QUARANTINE, Labelled, Memory
from provstore.integrations.searches import Search
from provstore.integrations.shared import not_stored, report_deleted, views_to_embed
from provstore.model.decisions import Verdict
from provstore.model.envelopes import Envelope

Batch: TypeAlias = Callable[[Sequence[Op]], Any]

_PAGE = 1_000


@dataclass
class Remembering:
    batch: Batch
    sink: str
    quarantine: str | None
    embedder: str | None
    filter_sink: str
    identify: Callable[[Item], str | None] | None
    most_hits: int
    ledger: Ledger = field(default_factory=current_ledger)

    def run(self, ops: list[Op]) -> Flow[list[Any]]:
        """As LangGraph's own stores do: the reads first, then the last write to each key."""
        results: list[Any] = []
        puts: dict[str, PutOp] = {}
        for op in ops:
            if isinstance(op, GetOp | PutOp) and op.namespace[:1] == (QUARANTINE,):
                raise InvalidRequest(f"The namespace {QUARANTINE!r} is reserved.")
            if isinstance(op, PutOp):
                puts[memories.locator(op.namespace, op.key)] = op
            results.append((yield from self._read(op)))
        if removed := [locator for locator, op in puts.items() if op.value is None]:
            yield from self._delete(removed)
        if kept := [op for op in puts.values() if op.value is not None]:
            yield from self._put(kept)
        return results

    def candidates(self, prefix: tuple[str, ...]) -> Flow[list[Memory]]:
        sieve = Sieve(self.ledger, self._quarantine())
        items = yield from self._all(SearchOp((QUARANTINE, *prefix), refresh_ttl=False))
        return [*map(memories.as_memory, (yield from sieve.sift(map(self._describe, items))))]

    def promote(self, candidate: Memory, verified: Envelope | None) -> Flow[None]:
        if (
            not verified
            or verified.kind != "verified"
            or verified.parent_ids != [candidate.object_id]
        ):
            raise InvalidRequest(
                "This envelope does not come from a confirmation of that candidate.",
                remedy="Pass `client.verify(candidate, ...).envelope`.",
            )
        # The value is read again, so that what is trusted is what was stored when it was verified.
        waiting = (QUARANTINE, *candidate.namespace), candidate.object_id
        [item] = yield Invoke(partial(self.batch, [GetOp(*waiting)]))
        if item is None:
            raise NotFound("The candidate is no longer in quarantine.", remedy="")
        value = Labelled(memories.own_part(item.value), verified)
        note = memories.note_of(item)
        put = PutOp(candidate.namespace, note["key"], value, note["index"], note["ttl"])
        yield from self._put([put], may_quarantine=False)
        yield from self._delete([memories.locator(*waiting)])

    def _read(self, op: Op) -> Flow[Any]:
        sieve = Sieve(self.ledger, self.sink)
        if isinstance(op, GetOp):
            items = yield Invoke(partial(self.batch, [op]))
            found = yield from sieve.sift(map(self._describe, filter(None, items)))
            return memories.as_memory(found[0]) if found else None
        if isinstance(op, SearchOp):
            asking = Search(self.ledger)
            if op.query and self.embedder:
                op = op._replace(query=(yield from asking.query(op.query, self.embedder)))
            if op.filter:
                released = yield from asking.options({"filter": op.filter}, self.filter_sink)
                op = op._replace(**released)
            found = yield from sieve.search(
                partial(self._top, op), self._describe_visible, op.offset + op.limit, self.most_hits
            )
            return [memories.as_memory(one) for one in found[op.offset :]]
        if isinstance(op, ListNamespacesOp):
            return (yield from self._namespaces(op))
        return None

    def _top(self, op: SearchOp, count: int) -> Flow[list[Item]]:
        [items] = yield Invoke(partial(self.batch, [op._replace(limit=count, offset=0)]))
        return items  # type: ignore[no-any-return]

    def _namespaces(self, op: ListNamespacesOp) -> Flow[list[tuple[str, ...]]]:
        """A namespace is often a person's id, so it is listed only for an allowed item."""
        candidates: list[Candidate] = []
        for name in (yield from self._all(op._replace(max_depth=None))):
            if name[0] != QUARANTINE:
                items = yield from self._all(SearchOp(name, refresh_ttl=False))
                candidates += [self._describe(item) for item in items if item.namespace == name]
        allowed = yield from Sieve(self.ledger, self.sink).allowed(candidates)
        names = sorted({one.hit.namespace[: op.max_depth] for one in allowed})
        return names[op.offset : op.offset + op.limit]

    def _all(self, op: SearchOp | ListNamespacesOp) -> Flow[list[Any]]:
        found: list[Any] = []
        while True:
            [page] = yield Invoke(
                partial(self.batch, [op._replace(limit=_PAGE, offset=len(found))])
            )
            found += page
            if len(page) < _PAGE:
                return found

    def _describe(self, item: Item) -> Candidate:
        note = memories.note_of(item)
        object_id = self.identify(item) if self.identify and not note else note.get("id")
        return Candidate(item, object_id, memories.own_part(item.value), note.get("tags", ""))

    def _describe_visible(self, item: Item) -> Candidate | None:
        return None if item.namespace[0] == QUARANTINE else self._describe(item)

    def _put(self, ops: list[PutOp], may_quarantine: bool = True) -> Flow[None]:
        labels = [op.value.labels if isinstance(op.value, Labelled) else None for op in ops]
        rows = rows_for(self.ledger, "remember", labels)
        entries = list(zip(rows[-len(ops) :], ops, strict=True))
        embedded = [(row, op) for row, op in entries if op.index is not False]
        if embedded and self.embedder and self.embedder != self.sink:
            yield from self._require_embeddable(self.embedder, rows, embedded)
            rows = []
        outcomes = yield from self._store(self.sink, entries, rows)
        held = [at for at, view in enumerate(outcomes) if not view]
        held = [at for at in held if outcomes[at].decision is Verdict.QUARANTINE]
        if held and self.quarantine and may_quarantine:
            again = yield from self._store(self.quarantine, [entries[at] for at in held])
            for at, view in zip(held, again, strict=True):
                outcomes[at] = view
        if error := not_stored(outcomes):
            raise error

    def _require_embeddable(
        self, embedder: str, rows: Sequence[Row], entries: list[tuple[Row, PutOp]]
    ) -> Flow[None]:
        """The store embeds the very value that it keeps, so the embedder must take all of it."""
        items = [
            views.Item(row["object_id"], memories.own_part(op.value or {})) for row, op in entries
        ]
        for view in (yield from views_to_embed(self.ledger, rows, items, embedder)):
            if not view:
                raise view.refusal("Nothing was stored.")
            if view.removed or view.withheld:
                raise NotReleased(
                    f"{embedder!r} may not see all of this value, and the store sends it whole.",
                    remedy="Put it with `index=False`, or give the store's own sink the same "
                    "redaction and leave `embedder` out.",
                    reason="unalterable",
                )

    def _store(
        self, sink: str, entries: list[tuple[Row, PutOp]], rows: Sequence[Row] = ()
    ) -> Flow[list[views.View]]:
        notes: dict[str | None, tuple[PutOp, dict[str, Any]]] = {}
        items, own_tags = [], subject_tags(self.ledger.subject_ids)
        for row, op in entries:
            tags = op.value.labels.tags(own_tags) if isinstance(op.value, Labelled) else own_tags
            note: dict[str, Any] = {"id": row["object_id"], "tags": tags}
            note |= {} if op.index is None else {"index": op.index}
            if sink != self.sink:
                note |= {"key": op.key, "index": op.index, "ttl": op.ttl}
                op = PutOp((QUARANTINE, *op.namespace), row["object_id"], op.value, False, op.ttl)
            notes[locator := memories.locator(op.namespace, op.key)] = op, note
            items.append(views.Item(row["object_id"], memories.own_part(op.value or {}), locator))

        def marked(view: views.View) -> PutOp:
            op, note = notes[view.locator]
            return op._replace(value=view.content | {KEY: note | {"copy": view.copy_id}})

        return Keeper(self.ledger, sink, rows).store(
            items,
            lambda released: self.batch([marked(view) for view in released]),
            lambda locators: self.batch(memories.deletions(locators)),
        )

    def _delete(self, locators: list[str]) -> Flow[None]:
        reads = [GetOp(*memories.place(one), refresh_ttl=False) for one in locators]
        items = yield Invoke(partial(self.batch, reads))
        yield Invoke(partial(self.batch, memories.deletions(locators)))
        yield from report_deleted(memories.note_of(item).get("copy") for item in items if item)

    def _quarantine(self) -> str:
        if self.quarantine:
            return self.quarantine
        raise InvalidRequest(
            "This store has no quarantine.", remedy="Name a sink for it: `quarantine=...`."
        )
