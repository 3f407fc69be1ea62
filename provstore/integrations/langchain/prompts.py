"""One call of a model: decide on all that it is shown, and record its answer.

An envelope holds no content, so the answer's is recorded by the same request, before the model is
called. A stream that is abandoned half way is therefore accounted for too.
"""

from typing import Any, NamedTuple

from provstore.client.flow import Flow
from provstore.client.scope import history
from provstore.client.scope.ledger import Ledger, Row
from provstore.client.scope.sinks import view_of_all
from provstore.integrations.langchain.messages import KEY, Conversation, with_every_result
from provstore.integrations.langchain.requests import Request
from provstore.model.steps import Step


class Released(NamedTuple):
    request: Request
    metadata: dict[str, Any]
    """For the answer's `response_metadata`."""


class Prompt:
    def __init__(self, ledger: Ledger, sink: str, model: str | None, request: Request) -> None:
        self._ledger, self._sink, self._model, self._request = ledger, sink, model, request
        self._conversation = conversation = Conversation(request.messages)
        self._read = ledger.parent_ids
        # A template may have put anything that was read into the new messages.
        is_new = conversation.unmarked or not conversation.lineage or request.has_content_in_options
        self._inputs = [ledger.bare("prompt", self._read)] if is_new else []
        self._own_ids = [row["object_id"] for row in self._inputs]

    def release(self) -> Flow[Released]:
        """The request that the model may see. What is gone from the history is left out."""
        ledger, messages = self._ledger, self._request.messages
        step = yield from self._ask(self._conversation)
        if gone := (yield from self._gone(step)):
            messages = self._conversation.without(gone)
            step = yield from self._ask(Conversation(messages))
        left_out = len(self._conversation.messages) - len(messages)
        request = self._request._replace(messages=with_every_result(messages))
        rules = step.disclosures[0].view
        data = request.as_data() if rules.redact or rules.fields is not None else {}
        view = view_of_all(ledger, step, data, self._own_ids, protocol=True)
        if not view:
            raise view.refusal()
        request = request if view.content is data or not data else request.holding(view.content)
        ledger.produced(step.outputs)
        return Released(request, self._metadata(step, left_out))

    def _ask(self, conversation: Conversation) -> Flow[Step]:
        shown = [*self._read, *history.tips(conversation.lineage), *self._own_ids]
        answer = self._answer(list(dict.fromkeys(shown)))
        return self._ledger.ask(
            [self._sink], shown, inputs=self._inputs, outputs=[answer], together=True
        )

    def _answer(self, parent_ids: list[str]) -> Row:
        build = self._ledger.inheriting if self._inputs else self._ledger.bare
        return build("answer", parent_ids, integrity="ASSERTED", model=self._model)

    def _gone(self, step: Step) -> Flow[set[str]]:
        """Nothing, if leaving messages out would not help or would change the question."""
        if step.outputs or self._ledger.observe_only:
            return set()
        decided, conversation = step.disclosures[0].decisions, self._conversation
        if any(one.object_id in self._read and not one.allowed for one in decided):
            return set()
        gone = yield from history.find_gone(self._ledger, conversation.lineage, self._sink, decided)
        return set() if gone and conversation.ids[-1] in gone else gone

    def _metadata(self, step: Step, left_out: int) -> dict[str, Any]:
        if not step.outputs:
            return {}
        [answer] = step.outputs
        note: dict[str, Any] = {"object_id": answer.object_id, "parent_ids": answer.parent_ids}
        if self._conversation.unmarked:
            note |= {"asked": self._conversation.unmarked, "asked_id": self._own_ids[0]}
        return {KEY: note | ({"left_out": left_out} if left_out else {})}
