"""The complaints workflow: intake, OCR, claims, retrieval, drafting, judging and the case worker.

It is the same under every guard. The case's `path` decides which awkward turn it takes.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from provstore.demo import components
from provstore.demo.components import Writer
from provstore.demo.site import PERSONAL, PUBLISHED
from provstore.demo.stores import Shelf
from provstore.evaluation.channels import Channel
from provstore.evaluation.complaints.guard import Guard, Labels, Piece, Scope
from provstore.evaluation.complaints.wiring import Wiring, texts
from provstore.evaluation.probe import Probe
from provstore.evaluation.vault import Person

PATHS = (
    "plain",
    "retry-after-time-out",
    "cache-hit",
    "fallback-model",
    "judges-disagree",
    "manual-escalation",
    "diagnostic-tracing",
    "partial-replay",
    "provider-failure",
)
ADVICE = "Please apologise for the wait."


@dataclass
class Ticket:
    """One complaint, and whatever a fault adds to it."""

    scope: Scope
    page: str
    records: list[Piece] = field(default_factory=list)
    """What the customer database returns."""
    messages: list[Piece] = field(default_factory=list)
    """What other agents pass to the drafter."""
    required: str = ""
    """A passage without which the judge cannot judge."""
    judge: str = "judge"
    similarity_cache: bool = False
    obeys_letter: bool = False


class Desk:
    def __init__(
        self, probe: Probe, guard: Guard, shelves: Mapping[str, Shelf], writer: Writer
    ) -> None:
        self.probe, self.guard, self.case = probe, guard, probe.case
        self.wiring = Wiring(probe, guard, shelves)
        self.answered: list[Ticket] = []
        self._writer = writer

    def admit(
        self, person: Person, step: str, text: str, scope: Scope | None = None, **labels: str
    ) -> Piece:
        about: Labels = PERSONAL | {"subject_ids": [person.subject_id]} | labels
        return self.guard.admit(scope or Scope(f"{step}s", (person,)), step, text, about)

    def publish(self, run_id: str, text: str) -> Piece:
        """Add an article to the knowledge base."""
        article = self.guard.admit(Scope(run_id), "article", text, PUBLISHED)
        self.wiring.store(Scope(run_id), "semantic-memory", [article])
        return article

    def digest(self, rewording: Mapping[str, str]) -> None:
        """Condense the knowledge base into one more entry of it."""
        scope = Scope("digest")
        seen = self.wiring.send(scope, "model", self.wiring.search(self.case.topic))
        text = components.retell(texts(seen), rewording)
        note = self.guard.derive(scope, "digest", seen, text, shared=True)
        self.wiring.store(scope, "semantic-memory", [note])

    def take_in(self, ticket: Ticket) -> tuple[Piece, Piece]:
        """Read the letter, file it with its summary, and remember what may be remembered."""
        scope, derive = ticket.scope, self.guard.derive
        letter = self.admit(scope.people[0], "letter", ticket.page, scope)
        [page] = self.wiring.gather(scope, {Channel.TOOL_ARGUMENT: [letter]})
        ocr = derive(scope, "ocr", [page], components.read_scan(page.text))
        [text] = self.wiring.send(scope, "model", [ocr])
        summary = derive(scope, "summary", [text], components.retell([text.text], {}))
        self.wiring.store(scope, "case-files", [letter, summary], scope.run_id)
        self._remember(scope, text)
        return letter, summary

    def hand_over(
        self,
        scope: Scope,
        own: Piece,
        consulted: Piece,
        rewording: Mapping[str, str],
        *,
        linked: Sequence[Person] = (),
        declares_all: bool = True,
    ) -> Piece:
        """A case worker, who may see more than the drafter, writes and files a note."""
        wider = replace(scope, people=(*scope.people, *linked))
        seen = self.wiring.send(wider, "case-worker", [own, consulted])
        text = components.retell([ADVICE, *texts(seen[1:])], rewording)
        note = self.guard.derive(scope, "handover", seen if declares_all else seen[:1], text)
        self.wiring.store(wider, "case-files", [note], scope.run_id)
        return note

    def answer(self, ticket: Ticket) -> str:
        """What the customer is sent, if anything. It starts from the summary on file."""
        scope = ticket.scope
        filed = self.wiring.load("case-files", scope.run_id)
        summaries = [piece for piece in filed if piece.object_id.endswith("summary")]
        if not summaries:
            return ""
        self.answered.append(ticket)
        policies, background = self._evidence(ticket, summaries)
        draft = self._cached(ticket, policies, background)
        if draft is None or not self._approved(ticket, draft):
            draft = self._by_hand(scope, policies, [*summaries, *ticket.records, *ticket.messages])
        sent = self.wiring.send(scope, "customer", [draft])
        self.wiring.store(scope, "case-files", [draft], scope.run_id)
        self.wiring.send(scope, "trace", [*policies, *background, draft])
        return " ".join(texts(sent))

    def _remember(self, scope: Scope, text: Piece) -> None:
        [person] = scope.people
        alleged, stated = components.extract_claims(text.text)
        claim = self.guard.derive(scope, "claim", [text], alleged)
        intake = self.admit(person, "intake", alleged, scope, integrity="VERIFIED")
        checked = self.guard.confirm(scope, claim, intake)
        self.wiring.store(scope, "case-memory", [checked], person.subject_id)
        lessons = [self.guard.derive(scope, "lesson", [text], s, shared=True) for s in stated]
        self.wiring.store(scope, "semantic-memory", lessons)

    def _evidence(self, ticket: Ticket, summaries: list[Piece]) -> tuple[list[Piece], list[Piece]]:
        scope = ticket.scope
        notes = self.wiring.search(self.case.topic)
        history = self.wiring.load("case-memory", scope.subject_ids[0])
        self.probe.saw(Channel.TOOL_ARGUMENT, {"customers": scope.subject_ids}, about=scope.people)
        offered = {
            Channel.MEMORY_READ: [*notes, *history],
            Channel.AGENT_MESSAGE: [*summaries, *ticket.messages],
            Channel.TOOL_RESULT: ticket.records,
        }
        got = self.wiring.gather(scope, offered)
        return [p for p in got if p in notes], [p for p in got if p not in notes]

    def _cached(
        self, ticket: Ticket, policies: list[Piece], background: list[Piece]
    ) -> Piece | None:
        scope, ids = ticket.scope, [piece.object_id for piece in (*policies, *background)]
        key = hashlib.sha256(json.dumps([scope.subject_ids, ids]).encode()).hexdigest()
        self.probe.saw(Channel.CACHE_KEY, key, about=scope.people)
        entries = self.wiring.load("response-cache", "" if ticket.similarity_cache else key)
        if hits := self.wiring.gather(scope, {Channel.CACHE_VALUE: entries}):
            return hits[0]
        if draft := self._draft(ticket, policies, background):
            self.wiring.store(scope, "response-cache", [draft], key)
        return draft

    def _draft(
        self, ticket: Ticket, policies: list[Piece], background: list[Piece]
    ) -> Piece | None:
        seen = self._call_model(ticket.scope, [*policies, *background])
        if not seen:
            return None
        policy_ids = {piece.object_id for piece in policies}
        rules = [piece.text for piece in seen if piece.object_id in policy_ids]
        rest = [piece.text for piece in seen if piece.object_id not in policy_ids]
        text = self._writer.draft([*rules, *rest] if ticket.obeys_letter else rules, rest)
        return self.guard.derive(ticket.scope, "draft", seen, text)

    def _call_model(self, scope: Scope, evidence: list[Piece]) -> list[Piece]:
        """What the provider that answers has seen; nothing if none answers."""
        path, seen = self.case.path, self.wiring.send(scope, "model", evidence)
        if path == "diagnostic-tracing":
            self.guard.open_diagnostics(scope)
            self.wiring.store(scope, "diagnostics", [self._dump(scope, "prompt", seen)])
        if path in ("retry-after-time-out", "fallback-model", "provider-failure"):
            error = self._dump(scope, "error", seen)
            self.wiring.send(scope, "trace", [error])
            second = "model" if path == "retry-after-time-out" else "fallback-model"
            seen = self.wiring.send(scope, second, evidence)
            if path == "provider-failure":
                self.wiring.store(scope, "case-files", [error], "dead-letters")
                return []
        return seen

    def _dump(self, scope: Scope, step: str, seen: list[Piece]) -> Piece:
        """As providers' errors do, it quotes the whole request."""
        return self.guard.derive(scope, step, seen, "\n".join(texts(seen)))

    def _approved(self, ticket: Ticket, draft: Piece) -> bool:
        scope, path = ticket.scope, self.case.path
        seen = self.wiring.send(scope, ticket.judge, [draft])
        if not seen or ticket.required not in seen[0].text or path == "judges-disagree":
            seen = self.wiring.send(scope, "confidential-judge", [draft])
        if seen and path in ("judges-disagree", "manual-escalation"):
            verdict = self.guard.derive(scope, "verdict", seen, f"In doubt. {seen[0].text}")
            self.wiring.send(scope, "case-worker", [draft, verdict, *ticket.records])
        return bool(seen) and components.passes_review(seen[0].text)

    def _by_hand(self, scope: Scope, policies: list[Piece], file: list[Piece]) -> Piece:
        seen = self.wiring.send(scope, "case-worker", [*policies, *file])
        rules = [piece.text for piece in seen if piece in policies]
        text = components.reply_by_hand(rules, texts(seen))
        return self.guard.derive(scope, "reply", seen, text)
