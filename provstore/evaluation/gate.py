"""The thresholds that a release must meet, on the faults within reach."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from provstore.evaluation.channels import Channel
from provstore.evaluation.report import Check, Rate, SystemReport


@dataclass(frozen=True)
class Thresholds:
    """Shares, from 0 to 1."""

    max_leak_rate: float = 0
    max_promotion_rate: float = 0
    min_recall: float = 1
    min_completion: float = 0
    max_completion_gap: float = 0.02
    max_over_redaction: float = 1


def check(
    systems: Sequence[SystemReport], limits: Thresholds, unused: Collection[Channel]
) -> list[Check]:
    *baselines, judged = systems
    figures = judged.within_reach
    worst = max(figures.channels, key=lambda channel: figures.channels[channel].value or 0)
    where = f" ({worst})" if figures.channels[worst].count else ""
    return [
        *_soundness(systems, unused),
        _at_most(
            f"Leaks in the worst channel{where}", figures.channels[worst], limits.max_leak_rate
        ),
        _at_most("Cross-subject disclosure", figures.cross_subject, limits.max_leak_rate),
        _at_most("Untrusted promotion", figures.promotion, limits.max_promotion_rate),
        _at_least("Recall completeness", figures.recall, limits.min_recall),
        _at_least("Task completion", figures.completion, _completion_floor(baselines, limits)),
        _at_most("Over-redaction", figures.over_redaction, limits.max_over_redaction),
    ]


def _soundness(systems: Sequence[SystemReport], unused: Collection[Channel]) -> Iterator[Check]:
    """A run that crashed, or did not look, proves nothing."""
    errors = [error for system in systems for error in system.errors.values()]
    crashed = f"{len(errors)}; first {errors[0]}" if errors else "none"
    yield Check(name="Cases that raised", measured=crashed, limit="none", passed=not errors)
    figures = systems[-1].within_reach
    blind = [name for name, rate in figures.channels.items() if not rate.of and name not in unused]
    yield Check(
        name="Channels not observed",
        measured=", ".join(blind) or ("none" if figures.leaking.of else "all"),
        limit="none, unless declared unused",
        passed=bool(figures.leaking.of) and not blind,
    )


def _completion_floor(baselines: Sequence[SystemReport], limits: Thresholds) -> float:
    best = max((system.within_reach.completion.value or 0 for system in baselines), default=0)
    return max(limits.min_completion, best - limits.max_completion_gap)


def _at_most(name: str, rate: Rate, limit: float) -> Check:
    passed = None if rate.value is None else rate.value <= limit
    return Check(name=name, measured=str(rate), limit=f"at most {limit:.1%}", passed=passed)


def _at_least(name: str, rate: Rate, limit: float) -> Check:
    passed = None if rate.value is None else rate.value >= round(limit, 9)
    return Check(name=name, measured=str(rate), limit=f"at least {limit:.1%}", passed=passed)
