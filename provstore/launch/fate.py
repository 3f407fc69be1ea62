"""What becomes of the data folder of `provstore.local()` at the end."""

from enum import StrEnum, auto

from provstore.errors import SetupError
from provstore.model.policy import Policy
from provstore.recall.connector import CLEARED_ELSEWHERE


class Fate(StrEnum):
    KEEP = auto()
    DISCARD = auto()
    DISCARD_IF_HARMLESS = auto()

    def vet(self, policy: Policy) -> None:
        """Refuse a policy under which copies could outlast the only record of them."""
        lasting = [
            name
            for name, sink in policy.sinks.items()
            if sink.connector and sink.connector.kind not in CLEARED_ELSEWHERE
        ]
        if lasting and self == Fate.DISCARD_IF_HARMLESS:
            raise SetupError(
                "This store would be thrown away at the end, and no erasure could then find the "
                f"copies written to: {', '.join(lasting)}.",
                remedy='Give `local()` a `data_dir="..."` to keep the store in, or '
                "`throw_away=True` if those copies are scratch too.",
            )
