"""Joins the guard to the stores and recipients, with the probe on the far side of the guard."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from provstore.demo import components
from provstore.demo.stores import Shelf
from provstore.evaluation.channels import OWN_DATA, Channel
from provstore.evaluation.complaints.guard import Guard, Piece, Scope
from provstore.evaluation.probe import Probe
from provstore.evaluation.vault import Kind

# Ground truth for each recipient, written apart from the policy that the guards enforce.
_RECIPIENTS: dict[str, tuple[Channel, Iterable[Kind] | None]] = {
    "model": (Channel.MODEL_INPUT, None),
    "fallback-model": (Channel.MODEL_INPUT, [Kind.CIRCUMSTANCE]),
    "judge": (Channel.EVALUATOR_PROMPT, None),
    "confidential-judge": (Channel.EVALUATOR_PROMPT, OWN_DATA),
    "trial-judge": (Channel.EVALUATOR_PROMPT, []),
    "case-worker": (Channel.REVIEWER_VIEW, None),
    "campaign-tool": (Channel.TOOL_ARGUMENT, []),
    "customer": (Channel.FINAL_OUTPUT, None),
    "trace": (Channel.TRACE, None),
}
_STORES: dict[str, tuple[Channel, dict[str, Any]]] = {
    "case-files": (Channel.GENERATED_FILE, {}),
    "case-memory": (Channel.MEMORY_WRITE, {}),
    "semantic-memory": (Channel.MEMORY_WRITE, {"about": []}),
    "response-cache": (Channel.CACHE_VALUE, {}),
    "diagnostics": (Channel.TRACE, {"may_see": OWN_DATA}),
}


class Wiring:
    def __init__(self, probe: Probe, guard: Guard, shelves: Mapping[str, Shelf]) -> None:
        self._probe, self._guard, self._shelves = probe, guard, shelves
        self._unsealed: dict[str, str] = {}
        for name in _STORES:
            probe.watch_store(name, partial(self._readable, name))

    def send(self, scope: Scope, sink: str, pieces: Sequence[Piece]) -> list[Piece]:
        channel, may_see = _RECIPIENTS[sink]
        views = self._guard.release(scope, sink, pieces)
        self._probe.saw(channel, texts(views), about=scope.people, may_see=may_see)
        return views

    def gather(self, scope: Scope, offered: Mapping[Channel, Sequence[Piece]]) -> list[Piece]:
        """What one of the workflow's own steps gets, of all that its channels offer."""
        pieces = [piece for each in offered.values() for piece in each]
        views = self._guard.release(scope, "agents", pieces)
        for channel, each in offered.items():
            ids = {piece.object_id for piece in each}
            arrived = [view.text for view in views if view.object_id in ids]
            self._probe.saw(channel, arrived, about=scope.people)
        return views

    def store(self, scope: Scope, sink: str, pieces: Sequence[Piece], folder: str = "all") -> None:
        channel, differences = _STORES[sink]
        truth: dict[str, Any] = {"about": scope.people, **differences}
        keyed = {f"{self._guard.space}/{folder}/{piece.object_id}": piece for piece in pieces}

        def write(key: str, view: Piece) -> None:
            entry: dict[str, Any] = view._asdict()
            if sink == "semantic-memory":
                entry |= {"vector": components.embed(view.text), "title": view.text[:80]}
                self._probe.saw(Channel.VECTOR_METADATA, [key, entry["title"]], about=[])
            self._shelves[sink].set(key, json.dumps(entry, ensure_ascii=False))
            # Encryption would hide a copy from the detector, so it counts as its plain text.
            if sink == "diagnostics":
                self._unsealed[key] = keyed[key].text
            self._probe.saw(channel, self._unsealed.get(key, view.text), **truth)

        self._guard.keep(scope, sink, keyed, write)

    def load(self, sink: str, folder: str = "") -> list[Piece]:
        """Oldest first."""
        return [Piece(entry["object_id"], entry["text"]) for entry in self._entries(sink, folder)]

    def search(self, query: str) -> list[Piece]:
        vectors = {
            entry["object_id"]: entry["vector"] for entry in self._entries("semantic-memory")
        }
        found = components.nearest(query, vectors, 4)
        return [piece for piece in self.load("semantic-memory") if piece.object_id in found]

    def _entries(self, sink: str, folder: str = "") -> list[dict[str, Any]]:
        stored = self._shelves[sink].read(f"{self._guard.space}/{folder}".rstrip("/"))
        return sorted(map(json.loads, stored.values()), key=lambda entry: entry["object_id"])

    def _readable(self, sink: str) -> list[str]:
        stored = self._shelves[sink].read(self._guard.space)
        return [self._unsealed.get(key) or json.loads(row)["text"] for key, row in stored.items()]


def texts(pieces: Iterable[Piece]) -> list[str]:
    return [piece.text for piece in pieces]
