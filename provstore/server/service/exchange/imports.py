"""PROV import: one transaction, so that a refused file writes nothing and a dry run is exact."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import Any

from provstore.errors import Forbidden
from provstore.exchange import rows
from provstore.exchange.dependencies import Dependencies, Steps
from provstore.exchange.document import Document, parse
from provstore.exchange.identities import Identities
from provstore.exchange.incoming import Incoming
from provstore.exchange.labelling import Labelling
from provstore.exchange.news import News
from provstore.exchange.plan import TRANSFORM, Plan, Rights, Write, ignored
from provstore.model.access import Caller, Role
from provstore.model.batches import batches
from provstore.model.exchange import Format, ImportReport, ImportRequest
from provstore.model.labels import Integrity
from provstore.server.graph import siblings
from provstore.server.graph.connection import Row, Transaction
from provstore.server.service import journal, subjects
from provstore.server.service.envelopes import versions
from provstore.server.service.exchange import import_people
from provstore.server.service.exchange.exports import store_names
from provstore.server.service.exchange.import_room import make_room
from provstore.server.service.exchange.import_sweeps import ImportSweeps
from provstore.server.service.journal import Notes
from provstore.server.service.sweeps import fence
from provstore.server.state import Store

_CHUNK_ROWS = 2_000


def authorise(caller: Caller, request: ImportRequest) -> None:
    caller.require(Role.PRIVACY)
    if request.integrity not in (None, Integrity.UNTRUSTED) and not caller.has(Role.AUTHORITY):
        raise Forbidden("Importing above UNTRUSTED needs the `authority` role.", field="integrity")


async def import_document(
    store: Store, caller: Caller, request: ImportRequest, data: bytes, format_: Format
) -> ImportReport:
    authorise(caller, request)
    names = store_names(store, caller)
    disguises = {
        id_: names.mint("agent", store.keys.pseudonym(caller.tenant, id_))
        for id_ in (*request.subject_ids, *request.mentioned_ids, *request.identities.values())
    }
    document = await asyncio.to_thread(parse, data, format_, request.keep, disguises)
    incoming = await asyncio.to_thread(Incoming, document, names)
    found = _found_in(document)
    del document  # It is as large as all the rest, and writing takes minutes.

    async def work(transaction: Transaction, notes: Notes) -> _Import:
        attempt = _Import(store, transaction, caller, request, incoming)
        await attempt.write()
        if request.dry_run:
            await transaction.roll_back()
        else:
            await attempt.sweeps.note(notes)
        return attempt

    done = await journal.transaction(store, caller, work)
    for sweep_id in [] if request.dry_run else done.sweep_ids:
        await fence.carry_on(store, caller.tenant, sweep_id)
    return done.report(found, format_)


def _found_in(document: Document) -> dict[str, int]:
    return {
        "entities": len(document.elements["entity"]),
        "activities": len(document.elements["activity"]),
        "agents": len(document.elements["agent"]),
        "bundles": len(document.bundles),
    }


def _grouped(envelopes: list[Row]) -> list[Row]:
    """Children of the same parents come together, where the first of them stood."""
    families = defaultdict(list)
    for row in envelopes:
        families[tuple(row.get("parent_ids", ()))].append(row)
    return siblings.grouped([*chain.from_iterable(families.values())], "statements")


class _Import:
    """One attempt. It changes nothing that it was given, since a deadlock makes another."""

    def __init__(
        self,
        store: Store,
        transaction: Transaction,
        caller: Caller,
        request: ImportRequest,
        incoming: Incoming,
    ) -> None:
        self.store, self.transaction, self.caller = store, transaction, caller
        self.request, self.incoming = request, incoming
        self.notes = incoming.notes.copy()
        self.sweeps = ImportSweeps(store, transaction, caller, incoming)
        self.counts: Counter[str] = Counter()
        self.stored: dict[str, Row] = {}
        self.steps = Steps()
        self.entering = subjects.Entering(store.keys, caller.tenant)
        given = request.model_dump(
            mode="json", exclude={"keep", "dry_run", "identities"}, exclude_defaults=True
        )
        self.entering.disguise(given)
        self.entering.disguise({"subject_ids": [*request.identities.values()]})
        named = {
            theirs: store.keys.pseudonym(caller.tenant, id_)
            for theirs, id_ in request.identities.items()
        }
        self.labelling = Labelling(
            given,
            self.notes,
            Identities(incoming, named, given),
            is_authority=caller.has(Role.AUTHORITY),
        )
        self.tighter: dict[str, Row] = {}

    @property
    def sweep_ids(self) -> list[str]:
        sweeps = self.sweeps
        return sweeps.extended + ([] if self.request.dry_run else sweeps.opened) + sweeps.lifted

    async def run(self, name: str, **parameters: Any) -> list[Row]:
        return await self.transaction.run(
            f"exchange/{name}", tenant=self.caller.tenant, caller=self.caller.name, **parameters
        )

    async def in_chunks(self, name: str, key: str, items: list[Any], **more: Any) -> list[Row]:
        return [
            row
            for chunk in batches(items, _CHUNK_ROWS)
            for row in await self.run(name, **{key: chunk}, **more)
        ]

    async def write(self) -> None:
        await self.run("lock_tenant")
        plan, news = await self.plan()
        await make_room(
            self.store.graph, self.transaction, *rows.sizes(self.incoming, plan, self.steps)
        )
        await self.admit_subjects()
        await self.in_chunks(
            "import_agents", "rows", rows.agents(self.incoming, plan, self.caller.name)
        )
        for write, batch in plan.writes():
            await self.apply(write, batch)
        await self.describe(plan)
        await self.refuse_hiding(plan, news)
        await self.sweeps.follow(news, plan.created)
        for row in await self.in_chunks("standing_sweeps", "ids", sorted(plan.stored_parents)):
            await self.sweeps.extend(row["sweep_id"])
        await self.sweeps.follow_up(self.tighter)
        self.counts.update(
            envelopes_created=len(plan.created),
            envelopes_joined=len(self.stored.keys() & self.incoming.entities.keys()),
            edges_created=plan.edges,
            junctions_created=sum(row["kind"] == "junction" for row in plan.created.values()),
        )

    async def refuse_hiding(self, plan: Plan, news: News) -> None:
        here, given = (self.transaction, self.caller.tenant), self.labelling.given
        named = [*given.get("subject_ids", ()), *given.get("mentioned_ids", ())]
        import_people.refuse_people_added(self.incoming, self.stored, news.labels)
        await import_people.refuse_given_unreached(*here, self.incoming, self.stored, named)
        await import_people.refuse_cut_off(*here, plan.left_out)

    async def plan(self) -> tuple[Plan, News]:
        incoming = self.incoming
        await self.load_steps()
        dependencies = await asyncio.to_thread(
            Dependencies, incoming.links, self.steps, incoming.settled, self.notes
        )
        parents = dependencies.parents
        await self.lock(
            {*incoming.entities, *incoming.authorities, *parents}.union(*parents.values())
        )
        news = News(incoming, self.stored, self.notes)
        asked = [{"object_id": id_, "labels": labels} for id_, labels in news.labels.items()]
        for found in await self.in_chunks("tighter", "rows", asked):
            self.tighter[found["id"]] = news.labels[found["id"]]
        await self.lock_below(
            [
                id_
                for id_, row in self.stored.items()
                if id_ in self.tighter or parents.get(id_, {}).keys() - row["parent_ids"]
            ]
        )
        rights = Rights(
            verifies=self.caller.has(Role.VERIFIER),
            methods=self.store.policy.declassification if self.caller.has(Role.APPROVER) else {},
        )
        plan = await asyncio.to_thread(
            Plan, incoming, dependencies, self.stored, self.labelling, rights, self.tighter
        )
        return plan, news

    async def load_steps(self) -> None:
        """The document's activities as earlier files left them, and all that they talked to."""
        loaded: set[str] = set()
        pending = set(self.incoming.activities)
        while pending:
            loaded |= pending
            chunks = await self.in_chunks("stored_steps", "ids", sorted(pending))
            links = [link for chunk in chunks for link in chunk["links"]]
            for link in links:
                self.steps.add(*link)
            pending = {end for kind, *ends in links if kind == "wasInformedBy" for end in ends}
            pending -= loaded

    async def lock(self, object_ids: Iterable[str]) -> None:
        for chunk in await self.in_chunks("lock_stored", "ids", sorted(object_ids)):
            self.stored |= {row["object_id"]: row for row in chunk["rows"]}

    async def lock_below(self, object_ids: list[str]) -> None:
        """Writers lock a parent first, so once a pass finds nothing new, no child can appear."""
        while object_ids:
            (found,) = await self.run("scope_below", ids=object_ids)
            if not (unlocked := set(found["ids"]) - self.stored.keys()):
                return
            await self.lock(unlocked)

    async def admit_subjects(self) -> None:
        entering, known = self.labelling.entering, self.entering.own_ids
        own_ids = {id_: known.get(id_) for id_ in entering | self.labelling.linked}
        (found,) = await self.transaction.run(
            "sweeps/people/lock",
            tenant=self.caller.tenant,
            subjects=subjects.in_locking_order(own_ids),
        )
        for subject in found["blocked"]:
            if subject["subject_id"] in entering:
                raise subjects.blocked(subject)

    async def apply(self, write: Write, batch: list[Row]) -> None:
        results = await self.in_chunks(
            f"import_{write.name.lower()}",
            "rows",
            _grouped(batch) if write is Write.ENVELOPES else batch,
            labels=self.labelling.given,
            transform=TRANSFORM,
            vouches=self.caller.has(Role.AUTHORITY),
            record_days=self.store.settings.record_days,
        )
        for result in results:
            if write is Write.EDGES:
                self.counts["envelopes_relabelled"] += 1
                self.sweeps.tightened[result["id"]] = result["tightened"]
            elif result["counts"]:
                self.counts[write.name.lower()] += 1
            else:
                self.notes.add(ignored(write), result["id"])
        counted = {result["id"] for result in results if result.get("counts")}
        self.sweeps.refutations += [
            row["event"]
            for row in (batch if write is Write.VERIFICATIONS else ())
            if row["event"]["result"] == "refuted" and row["event"]["verification_id"] in counted
        ]

    async def describe(self, plan: Plan) -> None:
        incoming, keys, tenant = self.incoming, self.store.keys, self.caller.tenant
        sources = [
            {"object_id": id_} | versions.hashes(keys, tenant, row["source_key"], row["version"])
            for id_, row in plan.created.items()
            if "source_key" in row and "version" in row and not row["own"].get("stale")
        ]
        if incoming.sender:
            sent = rows.sent(incoming, plan)
            await self.in_chunks("note_sender", "rows", sent, sender=incoming.sender)
        await self.in_chunks("import_sources", "rows", sources)
        await self.in_chunks("import_descriptions", "rows", rows.descriptions(incoming, plan))
        activities = await asyncio.to_thread(rows.activities, incoming, self.steps)
        await self.in_chunks("import_activities", "rows", activities)
        await self.in_chunks("import_communications", "rows", rows.communications(incoming))

    def report(self, found: dict[str, int], format_: Format) -> ImportReport:
        counted = [
            name for name, field in ImportReport.model_fields.items() if field.annotation is int
        ]
        counts = {name: self.counts[name] for name in counted} | found
        return ImportReport(
            dry_run=self.request.dry_run,
            format=format_,
            sweep_ids=self.sweep_ids,
            changes=self.sweeps.changes,
            dropped_attributes=dict(sorted(self.notes.dropped_attributes.items())),
            notes=self.notes.listed(),
            **counts,
        )
