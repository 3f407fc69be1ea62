"""The record of an export, by which a later sweep finds its recipient.

An export is recorded and never decided, or an erasure could not travel in one.
"""

from provstore.exchange.names import StoreNames
from provstore.model.access import Caller
from provstore.model.base import new_id
from provstore.model.exchange import ExportRequest
from provstore.server.graph.connection import Row
from provstore.server.service.exchange.export_scope import Reading

PURPOSE = "provenance-exchange"
# These ask another party to delete, so they work whatever system that party runs.
_ASKING_CONNECTORS = ("webhook", "manual")


class ExportRecord:
    def __init__(self, reading: Reading, request: ExportRequest, names: StoreNames) -> None:
        self._reading, self._request, self._names = reading, request, names
        self._id = new_id()
        sinks, self._recipient = reading.store.policy.sinks, request.recipient
        if self._recipient and self._recipient not in sinks:
            spellings = {name.casefold(): name for name in sinks}
            self._recipient = spellings.get(self._recipient.casefold(), self._recipient)
        sink = sinks.get(self._recipient or "")
        self._makes_copies = bool(
            sink and sink.connector and sink.connector.kind in _ASKING_CONNECTORS
        )

    async def open(self, caller: Caller, pseudonyms: list[str], *, is_listed: bool) -> None:
        request = self._request
        others = "subjects" if request.subject_ids else "run" if request.run_id else "tenant"
        asked = request.model_dump(mode="json", include={"format", "run_id", "since", "pseudonyms"})
        fields = asked | {
            "scope": request.direction if request.object_ids else others,
            "sink": "prov-export",
            "recipient": self._recipient,
            "purpose": PURPOSE,
            "requested_by": caller.name,
            "policy_version": self._reading.store.policy.version,
            "is_listed": is_listed or None,
            "makes_copies": self._makes_copies or None,
        }
        await self._reading.run(
            "record_export",
            disclosure_id=self._id,
            fields=fields,
            object_ids=sorted(set(request.object_ids)),
            subject_ids=pseudonyms,
        )

    async def add(self, object_ids: list[str]) -> None:
        """Call it before they are read: a sweep then finds the record, or shows in the file."""
        await self._reading.run("record_exported", disclosure_id=self._id, ids=object_ids)
        if self._makes_copies:
            await self._reading.run(
                "record_copies",
                disclosure_id=self._id,
                rows=[{"object_id": id_, "copy": self._copy(id_)} for id_ in object_ids],
                sink=self._recipient,
                purpose=PURPOSE,
                observe_only=True,
            )

    def _copy(self, object_id: str) -> Row:
        keys, iri = self._reading.store.keys, self._names.iri("object", object_id)
        return {
            "copy_id": keys.derive("copy", self._reading.tenant, self._id, object_id)[:16].hex(),
            "locator_hash": keys.locator_hash(str(self._recipient), iri),
            "encrypted_locator": keys.encrypt(iri),
        }
