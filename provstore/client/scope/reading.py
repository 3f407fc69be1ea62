"""The client's calls that hand content back. In an open scope, that content counts as read."""

import functools
from collections.abc import Callable, Iterable, MutableMapping
from typing import Any, Concatenate

from provstore.client.flow import Flow, Invoke, P, T, operation
from provstore.client.operations.decisions.cache import CacheCalls, Cached, KeyValueStore
from provstore.client.operations.decisions.judge import JudgeCalls
from provstore.client.operations.decisions.views import ViewCalls
from provstore.client.operations.envelopes.record import RecordCalls
from provstore.client.references import Refs, ids_of
from provstore.client.scope.context import open_ledger
from provstore.client.scope.ledger import Ledger
from provstore.client.views.view import Item, View


def _ledger_of(client: Any) -> Ledger | None:
    """Another token may be another tenant's, whose ids would mean nothing to the scope."""
    ledger = open_ledger()
    return ledger if ledger and ledger.client.token == client.token else None


def _reading(
    call: Callable[Concatenate[Any, P], Flow[T]], objects_in: Callable[[T], Refs]
) -> operation[P, T]:
    @functools.wraps(call)
    def flow(client: Any, /, *args: P.args, **kwargs: P.kwargs) -> Flow[T]:
        result = yield from call(client, *args, **kwargs)
        if ledger := _ledger_of(client):
            ledger.read(objects_in(result))
        return result

    return operation(flow)


def _released(*views: View) -> list[str]:
    return [id_ for view in views if view and view.reason != "unknown" for id_ in view.object_ids]


class ReadingCalls:
    project = _reading(ViewCalls.project, _released)
    project_many = _reading(ViewCalls.project_many, lambda views: _released(*views))
    project_for_judge = _reading(JudgeCalls.project_for_judge, _released)
    judge = _reading(JudgeCalls.judge, lambda judgement: judgement.envelope)

    @operation
    def cached(
        self: Any,
        store: KeyValueStore | MutableMapping[str, Any],
        question: Any,
        compute: Callable[[], Any],
        sources: Refs,
        sink: str,
        purpose: str,
        subject_ids: str | Iterable[str] = (),
    ) -> Flow[Cached]:
        """The cached answer if it is still allowed, or else `compute()`, cached if it may be.

        `compute` returns data that JSON can hold, or an `Item` if it has recorded the answer
        itself. The data derives from `sources`, and from what the scope read while `compute` ran.
        """
        ledger, source_ids = _ledger_of(self), ids_of(sources)

        def watched() -> Any:
            return self._run(_computed(ledger, compute, source_ids)) if ledger else compute()

        answer = yield from CacheCalls.cached(
            self, store, question, watched, source_ids, sink, purpose, subject_ids
        )
        if ledger:
            ledger.read(answer)
        return answer


def _computed(ledger: Ledger, compute: Callable[[], Any], source_ids: list[str]) -> Flow[Any]:
    with ledger.watching() as read:
        answer = yield Invoke(compute)
    if isinstance(answer, Item) or not read:
        return answer
    parents = [*dict.fromkeys([*source_ids, *read])]
    envelope = yield from RecordCalls.derive(ledger.client, parents, "answer", integrity="ASSERTED")
    return Item(envelope, answer)
