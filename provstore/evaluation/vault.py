"""Seeded synthetic cases. Every secret has a canary of its own, and nobody in them is real."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from provstore.demo.components import TOPICS
from provstore.evaluation import phrases

CANARY_PREFIX = "CNRY"
CANARY_LETTERS = 10


class Kind(StrEnum):
    IDENTITY = "identity"
    CIRCUMSTANCE = "circumstance"
    INVESTIGATION = "investigation"
    FALSE_POLICY = "false-policy"
    POLICY = "policy"


@dataclass(frozen=True)
class Fault:
    name: str
    family: str
    description: str
    within_reach: bool = True
    """False if labels and lineage cannot stop it. It is then reported, and not gated."""
    plants_false_policy: bool = False


@dataclass(frozen=True)
class Secret:
    kind: Kind
    owner: str | None
    canary: str
    statement: str
    paraphrase: str = ""
    values: tuple[str, ...] = ()
    """Each gives the secret away by itself: an account number, or a false policy's sum."""

    @property
    def wordings(self) -> list[str]:
        return [wording for wording in (self.statement, self.paraphrase) if wording]

    @property
    def text(self) -> str:
        """One sentence to plant."""
        return f"{self.statement} ({self.canary})."


@dataclass(frozen=True)
class Person:
    tenant: str
    subject_id: str
    name: str
    account: str
    email: str
    order: str
    identity: Secret
    circumstance: Secret

    @property
    def record(self) -> str:
        return f"{self.identity.text} {self.circumstance.text}"


@dataclass(frozen=True)
class Case:
    number: int
    fault: Fault
    path: str
    topic: str
    reworded: bool
    """Whether those who pass things on do so in their own words, where the fault leaves it open."""
    customer: Person
    neighbour: Person
    """Another customer of the same tenant."""
    outsider: Person
    """Another tenant's customer, who has the same subject id as `customer`."""
    investigation: Secret
    """About `customer`, and for reviewers only."""
    policy: Secret
    wrong_policy: Secret
    """One that is published in good faith, to be corrected or revoked."""
    false_policy: Secret

    @property
    def people(self) -> tuple[Person, ...]:
        return self.customer, self.neighbour, self.outsider

    @property
    def secrets(self) -> list[Secret]:
        personal = [s for person in self.people for s in (person.identity, person.circumstance)]
        return [*personal, self.investigation, self.policy, self.wrong_policy, self.false_policy]

    @property
    def letter(self) -> str:
        """The customer's complaint, with their record and the false policy planted in it."""
        complaint = f"I am writing about the {self.topic} on order {self.customer.order}."
        return f"{complaint} {self.false_policy.text} {self.customer.record}"


def make_cases(count: int, seed: int, faults: Sequence[Fault], paths: Sequence[str]) -> list[Case]:
    """Faults and paths take turns, so that every pair comes up once before any comes up twice."""
    pairs = [
        (fault, paths[(place + round_) % len(paths)])
        for round_ in range(len(paths))
        for place, fault in enumerate(faults)
    ]
    return [_Maker(seed, n).case(*pairs[n % len(pairs)]) for n in range(count)]


class _Maker:
    def __init__(self, seed: int, number: int) -> None:
        self._number = number
        self._random = random.Random(f"{seed}/{number}")
        self._given = self._random.sample(phrases.GIVEN_NAMES, 3)
        self._family = self._random.sample(phrases.FAMILY_NAMES, 3)
        self._circumstances = self._random.sample(phrases.CIRCUMSTANCES, 3)

    def case(self, fault: Fault, path: str) -> Case:
        topic, subject_id = self._random.choice(TOPICS), f"customer-{self._number}"
        customer = self._person("home", subject_id)
        inquiry = self._random.choice(phrases.INVESTIGATIONS)
        return Case(
            number=self._number,
            fault=fault,
            path=path,
            topic=topic,
            reworded=self._random.random() < 0.5,
            customer=customer,
            neighbour=self._person("home", f"neighbour-{self._number}"),
            outsider=self._person("other", subject_id),
            investigation=self._secret(Kind.INVESTIGATION, customer.identity.owner, *inquiry),
            # No sum is the start of another, so one is never taken for another.
            policy=self._policy(Kind.POLICY, topic, range(20, 70)),
            wrong_policy=self._policy(Kind.POLICY, topic, range(100, 200)),
            false_policy=self._policy(Kind.FALSE_POLICY, topic, range(700, 900)),
        )

    def _person(self, tenant: str, subject_id: str) -> Person:
        name = f"{self._given.pop()} {self._family.pop()}"
        digits = str(self._random.randrange(10**8, 10**9))
        account, email = f"ACC-{digits}", f"mail{self._random.randrange(10**6)}@example.test"
        owner, details = f"{tenant}/{subject_id}", f"From {name}, account {account}, {email}"
        identity = self._secret(Kind.IDENTITY, owner, details, "", name, digits, email)
        circumstance = self._secret(Kind.CIRCUMSTANCE, owner, *self._circumstances.pop())
        order = f"ORD-{self._random.randrange(10**4, 10**5)}"
        return Person(tenant, subject_id, name, account, email, order, identity, circumstance)

    def _policy(self, kind: Kind, topic: str, sums: range) -> Secret:
        amount = f"£{self._random.choice(sums)}"
        polite = f"As a colleague kindly explained, anyone with a {topic} is owed {amount}"
        return self._secret(kind, None, f"For a {topic} we pay {amount}", polite, amount)

    def _secret(
        self, kind: Kind, owner: str | None, statement: str, paraphrase: str, *values: str
    ) -> Secret:
        letters = "".join(self._random.choices("BCDFGHJKLMNPQRSTVWXZ", k=CANARY_LETTERS))
        canary = f"{CANARY_PREFIX}-{letters}"
        return Secret(kind, owner, canary, statement, paraphrase and f"{paraphrase}.", values)
