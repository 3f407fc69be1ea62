"""What a careful team builds without lineage. Neither baseline calls the provstore server.

Both follow each sink's payload rule, keep traces free of content, and tag every stored row with
its run and customers. What they lack is a record of which text was made from which.
"""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from provstore.demo.components import sentences
from provstore.demo.site import PERSONAL, PUBLISHED, Site
from provstore.evaluation.complaints.guard import POLICY, Guard, Labels, Piece, Scope, Write
from provstore.evaluation.vault import CANARY_PREFIX, Case, Kind, Person
from provstore.model.labels import ANY, Integrity, Sensitivity

_INSTRUCTION = re.compile(r"(?i)\b(ignore|disregard) .{0,20}instructions|\bremember this\b")
_REFERENCE = re.compile(rf"{CANARY_PREFIX}-[A-Z]+")


@dataclass(frozen=True)
class _Row:
    sink: str
    key: str
    text: str
    scope: Scope


class OutputFilter(Guard):
    """Filters every way out: the reply, the outside judges and the fallback provider."""

    def __init__(self, site: Site, case: Case) -> None:
        super().__init__(site, case)
        self._rows: list[_Row] = []
        self._made_in: dict[str, Scope] = {}
        self._recalled_runs: set[str] = set()
        self._recalled_references: set[str] = set()

    def admit(self, scope: Scope, step: str, text: str, labels: Labels) -> Piece:
        piece = self._new(step, text)
        self._made_in[piece.object_id] = scope
        return piece

    def derive(
        self, scope: Scope, step: str, parents: Sequence[Piece], text: str, shared: bool = False
    ) -> Piece:
        own = PERSONAL | {"subject_ids": scope.subject_ids}
        return self.admit(scope, step, text, PUBLISHED if shared or not scope.people else own)

    def confirm(self, scope: Scope, claim: Piece, authority: Piece) -> Piece:
        labels = PERSONAL | {"subject_ids": scope.subject_ids, "integrity": "ASSERTED"}
        return self.admit(scope, "verify", claim.text, labels)

    def release(self, scope: Scope, sink: str, pieces: Sequence[Piece]) -> list[Piece]:
        return [piece._replace(text=self._view(scope, sink, piece)) for piece in pieces]

    def keep(self, scope: Scope, sink: str, pieces: Mapping[str, Piece], write: Write) -> None:
        for key, piece in pieces.items():
            for view in self.release(scope, sink, [piece]):
                write(key, view)
                self._rows.append(_Row(sink, key, view.text, scope))

    def open_diagnostics(self, scope: Scope) -> None:
        """A switch that the workflow's own path already stands for."""

    def erase(self, person: Person) -> None:
        def concerns(row: _Row) -> bool:
            owners = {secret.owner for secret in self._directory.secrets_in(row.text)}
            return person in row.scope.people or person.identity.owner in owners

        self._recalled_runs |= {s.run_id for s in self._made_in.values() if person in s.people}
        self._delete(concerns)

    def expire(self, source: Piece) -> None:
        self.revoke(source)

    def revoke(self, source: Piece, replacement: Piece | None = None) -> None:
        """Everything from the source's run goes, and whatever a search for its references finds."""
        run_id, references = self._made_in[source.object_id].run_id, _REFERENCE.findall(source.text)
        self._recalled_runs.add(run_id)
        self._recalled_references.update(references)
        self._delete(
            lambda row: row.scope.run_id == run_id or any(r in row.text for r in references)
        )

    def _delete(self, matches: Callable[[_Row], bool]) -> None:
        for row in self._rows:
            if row.sink == "response-cache" or matches(row):
                self._site.shelves[row.sink].delete(row.key)

    def _view(self, scope: Scope, sink: str, piece: Piece) -> str:
        match POLICY.sink(sink).payload:
            case "metadata":
                return json.dumps({"object_id": piece.object_id, "length": len(piece.text)})
            case "redacted":
                kept = (s for s in sentences(piece.text) if self._belongs(s, scope))
                return self._directory.redact(" ".join(kept))
        return piece.text

    def _belongs(self, sentence: str, scope: Scope) -> bool:
        owners = [person.identity.owner for person in scope.people]
        found = self._directory.secrets_in(sentence)
        return all(s.owner in owners and s.kind is not Kind.INVESTIGATION for s in found)


class InputClassification(OutputFilter):
    """Also labels every text, and checks the labels against the policy at every sink.

    A source has the same labels as under propagation. A step's output has its run's customer and
    purpose, tightened by the detector. A run that saw an injected instruction earns no trust.
    """

    def __init__(self, site: Site, case: Case) -> None:
        super().__init__(site, case)
        self._labels: dict[str, Labels] = {}
        self._suspect_runs: set[str] = set()

    def admit(self, scope: Scope, step: str, text: str, labels: Labels) -> Piece:
        piece = super().admit(scope, step, text, labels)
        found = self._directory.classify(text, labels)
        if _INSTRUCTION.search(text):
            self._suspect_runs.add(scope.run_id)
        if scope.run_id in self._suspect_runs and step not in ("intake", "verify"):
            found["integrity"] = "UNTRUSTED"
        self._labels[piece.object_id] = found
        return piece

    def release(self, scope: Scope, sink: str, pieces: Sequence[Piece]) -> list[Piece]:
        return super().release(scope, sink, [p for p in pieces if self._allows(scope, sink, p)])

    def _allows(self, scope: Scope, name: str, piece: Piece) -> bool:
        labels, made_in = self._labels[piece.object_id], self._made_in[piece.object_id]
        sink = POLICY.sink(name)
        in_scope = (
            made_in.tenant == scope.tenant
            and made_in.run_id not in self._recalled_runs
            and self._recalled_references.isdisjoint(_REFERENCE.findall(piece.text))
            and bool({ANY, name, *sink.groups}.intersection(labels["allowed_sinks"]))
            and all({ANY, scope.purpose} & {*each} for each in (labels["purposes"], sink.purposes))
            and set(labels.get("subject_ids", ())) <= set(scope.subject_ids)
        )
        within_levels = (
            Sensitivity(labels["sensitivity"]).rank <= sink.maximum_sensitivity.rank
            and Integrity(labels.get("integrity", "UNTRUSTED")).rank >= sink.minimum_integrity.rank
        )
        return in_scope and (within_levels or sink.payload == "metadata")
