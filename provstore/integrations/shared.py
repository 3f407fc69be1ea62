"""What the wrappers share."""

from collections.abc import Iterable, Sequence
from typing import Any

from provstore.client.flow import Flow
from provstore.client.operations.decisions.decide import DecisionCalls
from provstore.client.references import id_of
from provstore.client.scope.context import current_ledger
from provstore.client.scope.ledger import Ledger, Row
from provstore.client.stand_ins import UNSENT
from provstore.client.views.build import build_views
from provstore.client.views.view import Item, View
from provstore.errors import NotReleased
from provstore.model import limits
from provstore.model.batches import batches
from provstore.model.steps import Step


class AsyncMethods:
    """An object whose `name` is the wrapped one's `aname`, so that one flow serves both forms."""

    def __init__(self, wrapped: Any) -> None:
        self._wrapped = wrapped

    def __getattr__(self, name: str) -> Any:
        return getattr(self._wrapped, f"a{name}")


def report_deleted(copy_ids: Iterable[str | None]) -> Flow[None]:
    # A copy that was written during an outage is stored with a stand-in for its id.
    known = [id_ for id_ in copy_ids if id_ and not id_.startswith(UNSENT)]
    for part in batches(known, limits.BATCH_ROWS):
        yield from DecisionCalls.report_deleted(current_ledger().client, part)


def not_stored(views: Sequence[View]) -> NotReleased | None:
    """The error for a write of which some were refused. A store's interface has no other word."""
    refused = [view for view in views if not view]
    if not refused:
        return None
    return refused[0].refusal(f"{len(refused)} of {len(views)} were not stored.")


def ask_about_all(
    ledger: Ledger, sink: str, transform: str, also: Iterable[str] = ()
) -> Flow[tuple[Step, list[str]]]:
    """Decide on text that may hold anything read so far, and from which nothing will be made.

    Gives the step and its input's id, for `view_of_all`. The scope's lineage stays as it is.
    """
    parent_ids = list(dict.fromkeys([*ledger.parent_ids, *also]))
    row = ledger.bare(transform, parent_ids)
    step = yield from ledger.ask(
        [sink], [*parent_ids, row["object_id"]], inputs=[row], together=True
    )
    return step, [row["object_id"]]


def views_to_embed(
    ledger: Ledger, rows: Sequence[Row], texts: Sequence[Item], sink: str
) -> Flow[list[View]]:
    """Record `rows`, and decide on `texts` for the sink that will embed them as they are stored."""
    ids = [id_of(item.source) for item in texts]  # type: ignore[arg-type]
    step = yield from ledger.ask([sink], ids, inputs=rows)
    ledger.require_recorded(step)
    return build_views(texts, step.disclosures[0], ledger.known, ledger.observe_only)
