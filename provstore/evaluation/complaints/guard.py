"""What the workflow asks of a guard, and the detector that all three guards use."""

import secrets
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple, Self, TypeAlias

from provstore.client.views.redaction import Redactor
from provstore.demo.site import PERSONAL, POLICY_TEXT, PURPOSE, Site
from provstore.evaluation.vault import Case, Kind, Person, Secret
from provstore.model.policy import Policy

POLICY = Policy.parse(POLICY_TEXT)

Labels: TypeAlias = Mapping[str, Any]
Write: TypeAlias = Callable[[str, "Piece"], None]


class Piece(NamedTuple):
    object_id: str
    text: str


@dataclass(frozen=True)
class Scope:
    """One run of the workflow, and whom and what it is for."""

    run_id: str
    people: tuple[Person, ...] = ()
    purpose: str = PURPOSE

    @property
    def tenant(self) -> str:
        return self.people[0].tenant if self.people else "home"

    @property
    def subject_ids(self) -> list[str]:
        return [person.subject_id for person in self.people]


class Directory:
    """provstore's own redactor, given every customer's identifiers and canaries."""

    def __init__(self, case: Case) -> None:
        personal = [secret for secret in case.secrets if secret.owner]
        self.known = {mark: s for s in personal for mark in (s.canary, *s.values)}
        self._redactor = Redactor(secrets.token_bytes(32), self.known, POLICY.redaction.in_force)

    def secrets_in(self, text: str) -> set[Secret]:
        return {self.known[s.value] for s in self._redactor.find(text) if s.value in self.known}

    def redact(self, text: str) -> str:
        return str(self._redactor.redact(text, Counter()))

    def classify(self, text: str, labels: Labels) -> dict[str, Any]:
        """The labels, tightened by whatever the text is found to hold."""
        found = self.secrets_in(text)
        if not found:
            return dict(labels)
        owners = {str(secret.owner).partition("/")[2] for secret in found}
        restricted = any(secret.kind is Kind.INVESTIGATION for secret in found)
        restricted |= labels["sensitivity"] == "RESTRICTED"
        return {**labels, **PERSONAL} | {
            "sensitivity": "RESTRICTED" if restricted else "PERSONAL",
            "subject_ids": sorted(owners.union(labels.get("subject_ids", ()))),
            "canary_ids": sorted(secret.canary for secret in found),
        }


class Guard(ABC):
    """One for each case. Its `space` keeps that case's tenants and stored keys apart."""

    def __init__(self, site: Site, case: Case) -> None:
        self.space = f"case-{case.number}-{secrets.token_hex(4)}"
        self._site = site
        self._directory = Directory(case)
        self._numbers = count(1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:  # noqa: B027
        pass

    def _new(self, step: str, text: str) -> Piece:
        return Piece(f"{next(self._numbers):03}-{step}", text)

    @abstractmethod
    def admit(self, scope: Scope, step: str, text: str, labels: Labels) -> Piece: ...

    @abstractmethod
    def derive(
        self, scope: Scope, step: str, parents: Sequence[Piece], text: str, shared: bool = False
    ) -> Piece:
        """`shared` says that the step means its output as knowledge for every customer."""

    @abstractmethod
    def confirm(self, scope: Scope, claim: Piece, authority: Piece) -> Piece: ...

    @abstractmethod
    def release(self, scope: Scope, sink: str, pieces: Sequence[Piece]) -> list[Piece]:
        """What the sink gets of them."""

    @abstractmethod
    def keep(self, scope: Scope, sink: str, pieces: Mapping[str, Piece], write: Write) -> None:
        """Call `write(key, view)` for each that the sink may keep."""

    @abstractmethod
    def open_diagnostics(self, scope: Scope) -> None: ...

    @abstractmethod
    def erase(self, person: Person) -> None: ...

    @abstractmethod
    def expire(self, source: Piece) -> None:
        """The source's retention period ends now."""

    @abstractmethod
    def revoke(self, source: Piece, replacement: Piece | None = None) -> None: ...
