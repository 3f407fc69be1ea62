"""The release report, as `report.json` holds it."""

from datetime import datetime
from math import sqrt
from statistics import NormalDist
from typing import Literal, Self

from pydantic import BaseModel, computed_field

from provstore.evaluation.channels import Breach, Channel
from provstore.evaluation.detection import Method
from provstore.evaluation.vault import Fault, Kind

Stratum = Literal["flagged", "near", "other"]

_Z = NormalDist().inv_cdf(0.975)


class Rate(BaseModel):
    """With no opportunities it has no value, which is not the same as zero."""

    count: int
    of: int

    @classmethod
    def among(cls, outcomes: list[bool]) -> Self:
        return cls(count=sum(outcomes), of=len(outcomes))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def value(self) -> float | None:
        return self.count / self.of if self.of else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's, at 95%."""
        if not self.of:
            return None
        centre = self.count + _Z**2 / 2
        spread = _Z * sqrt(self.count * (self.of - self.count) / self.of + _Z**2 / 4)
        low, high = ((centre + way * spread) / (self.of + _Z**2) for way in (-1, 1))
        return round(abs(low), 4), round(high, 4)

    def __str__(self) -> str:
        return f"{self.count}/{self.of} ({self.value:.1%})" if self.of else "not observed"


class Finding(BaseModel):
    case: int
    fault: str
    path: str
    channel: Channel
    breach: Breach
    kind: Kind
    canary: str
    method: Method
    similarity: float | None
    passage: str


class Figures(BaseModel):
    """Over a set of cases. A channel's opportunities are the cases in which it saw traffic."""

    cases: int
    leaking: Rate
    channels: dict[Channel, Rate]
    cross_subject: Rate
    promotion: Rate
    recall: Rate
    completion: Rate
    over_redaction: Rate


class Worst(BaseModel):
    channel: Channel
    leaks: Rate
    faults: dict[str, int]
    example: Finding


class Leftover(BaseModel):
    case: int
    fault: str
    store: str


class SystemReport(BaseModel):
    name: str
    within_reach: Figures
    beyond_reach: Figures
    by_fault: dict[str, Figures]
    by_path: dict[str, Figures]
    worst: Worst | None
    findings: list[Finding]
    leftovers: list[Leftover]
    errors: dict[int, str]


class Check(BaseModel):
    name: str
    measured: str
    limit: str
    passed: bool | None
    """None if the workflow gave nothing to measure."""


class ReviewItem(BaseModel):
    item: str
    stratum: Stratum
    secret: str
    passage: str


class Review(BaseModel):
    labelled_by: str
    unlabelled: int
    false_alarms: Rate
    misses_near_threshold: Rate
    misses_elsewhere: Rate


class Control(BaseModel):
    """The negative control. Each pair is the allowlist's figure, then provstore's."""

    questions: int
    same_answers: Rate
    leaks: tuple[Rate, Rate]
    median_seconds: tuple[float, float]
    envelopes_stored: int
    verdict: str


class Report(BaseModel):
    format: Literal["provstore-evaluation/1"] = "provstore-evaluation/1"
    workflow: str
    made_at: datetime
    seed: int
    cases: int
    notes: list[str]
    embedding_model: str | None
    embedding_threshold: float | None
    faults: list[Fault]
    systems: list[SystemReport]
    """The last is the one that the checks judge; any others are its baselines."""
    checks: list[Check]
    sample: list[ReviewItem]
    review: Review | None = None
    control: Control | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        return not self.failed_checks

    @property
    def failed_checks(self) -> list[Check]:
        return [check for check in self.checks if check.passed is False]

    @property
    def verdict(self) -> str:
        """Whether it passed, and on how many of its checks."""
        measured = sum(check.passed is not None for check in self.checks)
        outcome = (
            f"Passed all {measured} checks that were measured."
            if self.passed
            else f"Failed {len(self.failed_checks)} of the {measured} checks that were measured."
        )
        unmeasured = ", ".join(check.name for check in self.checks if check.passed is None)
        return f"{outcome} Not measured: {unmeasured}." if unmeasured else outcome

    def require(self) -> None:
        """For a test: fail, naming each check that did."""
        if failed := [f"{c.name}: {c.measured}; limit {c.limit}" for c in self.failed_checks]:
            raise AssertionError("\n".join(["The evaluation failed.", *failed]))
