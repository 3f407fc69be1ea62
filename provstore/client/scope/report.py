"""What a scope was refused or, when it only observes, would have been."""

from collections import Counter
from dataclasses import dataclass, field

from provstore.model.decisions import REASONS

UNLABELLED = "unlabelled"
_REASONS = REASONS | {UNLABELLED: "it is stored with no envelope; `provstore record` adds them"}


@dataclass
class Report:
    observe_only: bool
    allowed: int = 0
    denied: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By sink and reason; quarantines and metadata-only decisions are among them."""
    unrecorded: Counter[str] = field(default_factory=Counter)
    """Steps that went on with no envelope, by the problem's type. Only an observer has any."""

    def __str__(self) -> str:
        denied = "would have been withheld" if self.observe_only else "withheld"
        lines = ["OBSERVE-ONLY: nothing was withheld or redacted."] if self.observe_only else []
        lines.append(f"{self.allowed} allowed, {self.denied.total()} {denied}.")
        lines += [
            f"  {count} from {sink!r}: {_REASONS.get(reason, reason)}"
            for (sink, reason), count in self.denied.most_common()
        ]
        lines += [
            f"  {count} not recorded ({code}), so erasure cannot reach what they made"
            for code, count in self.unrecorded.most_common()
        ]
        return "\n".join(lines)
