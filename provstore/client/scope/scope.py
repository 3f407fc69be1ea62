"""A scope: whose data the code is handling, why, and what it has read so far."""

import contextvars
import functools
import logging
from collections.abc import Callable, Iterable
from typing import Any, Self, TypeVar, Unpack

from provstore.client.flow import Awaiting, Blocking, Flow, P, T, operation
from provstore.client.operations.recording import Fields
from provstore.client.operations.viewing import Viewing
from provstore.client.references import Ref, id_of
from provstore.client.scope import history, showing
from provstore.client.scope.context import entered, open_scope
from provstore.client.scope.keeping import Keeper, rows_for
from provstore.client.scope.ledger import Ledger, Row
from provstore.client.views.content import values_in
from provstore.client.views.view import Item, Source, View
from provstore.errors import InvalidRequest, ProvstoreError
from provstore.model import limits
from provstore.model.envelopes import RecordedEnvelope

log = logging.getLogger(__name__)

Message = TypeVar("Message", bound=tuple[Ref, Any])


class Scope(Ledger):
    is_open = False
    _token: contextvars.Token["Scope | None"] | None = None

    def __enter__(self) -> Self:
        if self._token:
            raise InvalidRequest("A scope is entered once.", remedy="Call `client.scope` again.")
        self._outer = open_scope()
        if self._outer:
            _hand_over(self._outer, self)
        self._token, self.is_open = entered.set(self), True
        return self

    def __exit__(self, *_: object) -> None:
        self.is_open = False
        if self._token:
            entered.reset(self._token)
        if self._outer:
            _hand_over(self, self._outer)
        if self.observe_only and (self.report.denied or self.report.unrecorded):
            log.warning("%s", self.report)

    async def __aenter__(self) -> Self:
        return self.__enter__()

    async def __aexit__(self, *_: object) -> None:
        self.__exit__()

    def carry(self, function: Callable[P, T]) -> Callable[P, T]:
        """`function`, made to run in this scope on whichever thread calls it."""
        context = contextvars.copy_context()
        context.run(entered.set, self)

        @functools.wraps(function)
        def carried(*args: P.args, **kwargs: P.kwargs) -> T:
            return context.copy().run(function, *args, **kwargs)

        return carried

    @operation
    def admit(
        self,
        *,
        source_key: str | None = None,
        version: str | None = None,
        **fields: Unpack[Fields],
    ) -> Flow[RecordedEnvelope]:
        """Record a source that the code has just read, with the scope's labels unless given."""
        row = self.bare(None, [], source_key=source_key, version=version, **fields)
        return self._envelope(row)

    @operation
    def derive(self, transform: str, **fields: Unpack[Fields]) -> Flow[RecordedEnvelope]:
        """Record a product of all that was read. It is at most ASSERTED unless `fields` says."""
        return self._envelope(self.product(transform, **fields))

    @operation
    def project(self, /, source: Source, content: Any, sink: str, **options: Any) -> Flow[View]:
        """`client.project` for this scope's subjects and purpose. What is released is read."""
        known = [*self.known, *values_in(options.get("known", ()))]
        options |= {"known": known, "observe_only": self.observe_only}
        view = yield from Viewing.project(
            self.client, source, content, sink, self.purpose, self.subject_ids, **options
        )
        self.note([view.disclosure])
        if view and view.reason != "unknown":
            self.read(view.object_ids)
        return view

    @operation
    def show(self, content: Any, sink: str) -> Flow[View]:
        """The sink's view of content that may hold anything read so far, such as a prompt."""
        return showing.show(self, content, sink)

    @operation
    def keep(
        self,
        content: Any,
        sink: str,
        locator: str,
        write: Callable[[str, Any], Any],
        delete: Callable[[str], Any] | None = None,
    ) -> Flow[View]:
        """As `show`, for a sink that keeps it: an allowed view is written and becomes a copy."""
        [row] = rows_for(self, f"store-in-{sink}"[: limits.NAME_LENGTH], [None])
        [view] = yield from Keeper(self, sink, [row]).store(
            [Item(row["object_id"], content, locator)],
            lambda views: write(locator, views[0].content),
            (lambda locators: delete(*locators)) if delete else None,
        )
        return view

    @operation
    def rebuild(self, messages: Iterable[Message], sink: str) -> Flow[list[Message]]:
        """The `(envelope, content)` pairs that are still live. They replace all that was read."""
        given = list(messages)
        lineage = {id_of(ref): history.covered_by(ref) for ref, _ in given}
        gone = yield from history.rebuild(self, lineage, sink)
        return [message for message in given if id_of(message[0]) not in gone]

    def _envelope(self, row: Row) -> Flow[RecordedEnvelope]:
        step = yield from self.record(row)
        if step.refusal:  # even an observer cannot go on without the envelope that it asked for
            raise ProvstoreError.from_problem(step.refusal)
        return step.outputs[0]


class BlockingScope(Scope, Blocking):
    def run(self, flow: Flow[T]) -> T:
        return self.client.run(flow)  # type: ignore[no-any-return]


class AwaitingScope(Scope, Awaiting):
    async def run(self, flow: Flow[T]) -> T:
        return await self.client.run(flow)  # type: ignore[no-any-return]


def _hand_over(giver: Scope, receiver: Scope) -> None:
    """Between nested scopes, what was read passes to one that covers the other's subjects."""
    same_caller = giver.client.token == receiver.client.token
    if same_caller and set(giver.subject_ids) <= set(receiver.subject_ids):
        receiver.read(giver.parent_ids)
