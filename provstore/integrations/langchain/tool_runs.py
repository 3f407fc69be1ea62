"""One run of a tool: decide on its arguments, label what it will give, and only then run it.

The scope reads the result's envelope before the tool starts, so its labels cover the tool's
exceptions and the calls that it makes.
"""

from collections.abc import Callable, Sequence
from dataclasses import is_dataclass, replace
from functools import partial, wraps
from typing import Any, NamedTuple

from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool, ToolException

from provstore.client.flow import Flow, Invoke
from provstore.client.references import ids_of
from provstore.client.scope.context import awaiting, blocking, current_ledger
from provstore.client.scope.labels import Labels
from provstore.client.scope.ledger import Row
from provstore.client.scope.sinks import view_of_all
from provstore.errors import InactiveParent, InvalidRequest, NotReleased, SubjectBlocked
from provstore.integrations.langchain import injected
from provstore.integrations.langchain.calls import round_of
from provstore.integrations.langchain.messages import mark
from provstore.integrations.langchain.structures import is_a
from provstore.model import limits
from provstore.model.envelopes import RecordedEnvelope
from provstore.model.steps import Step


class Terms(NamedTuple):
    tool: BaseTool
    sink: str
    fields: dict[str, Any]
    labels: Callable[[Any], Labels | None] | None
    result_labels: Callable[[Any, Any], Labels | None] | None


class ToolRun:
    def __init__(self, terms: Terms, given: Any, args: Any, kwargs: dict[str, Any]) -> None:
        self._ledger, self._terms, self._tool = current_ledger(), terms, terms.tool
        self._args, self._kwargs, self._call_id = args, kwargs, kwargs.get("tool_call_id")
        self._arguments, self._injected = injected.split(terms.tool, given)
        self._round = round_of(self._ledger, self._call_id, self._arguments)
        self._envelope: RecordedEnvelope | None = None
        self._covered: list[str] = []

    def outcome(self, method: str) -> Flow[Any]:
        try:
            given = yield from self._release()
            run = getattr(self._labelling_copy(method), method)
            result = yield Invoke(partial(run, given, *self._args, **self._kwargs))
        except (NotReleased, SubjectBlocked, InactiveParent) as denial:
            if self._call_id is None:
                raise
            # An agent is told, so that the call has a result and it can go on without the tool.
            result = ToolMessage(
                str(denial), tool_call_id=self._call_id, name=self._tool.name, status="error"
            )
            yield from self._record_denial()
        else:
            yield from self._record_result(None)  # a handled error may quote what the tool read
        return self._marked(result)

    def _release(self) -> Flow[Any]:
        ledger, terms, answer_id = self._ledger, self._terms, self._round.answer_id
        is_only_the_model_s = answer_id and not self._injected
        self._covered = [str(answer_id)] if is_only_the_model_s else self._round.apart(ledger)
        labels = _checked(terms.labels and terms.labels(ledger.restore(self._arguments)))
        own = self._about(labels, f"input-to-{terms.sink}", self._covered)
        own_ids = [own["object_id"]]
        rows = [self._result(own_ids, Labels(**terms.fields))]
        rows += [self._result([rows[0]["object_id"]], labels)] if labels else []
        step = yield from ledger.ask(
            [terms.sink], [*self._covered, *own_ids], inputs=[own], outputs=rows, together=True
        )
        view = view_of_all(ledger, step, self._arguments, own_ids, restore=True)
        if not view:
            raise (yield from view.traced()).refusal()
        self._arguments = view.content
        others = injected.reduced(ledger, step, self._injected, own_ids)
        self._take(step, in_place_of=self._covered)
        return others | self._arguments if others else self._arguments

    def _labelling_copy(self, method: str) -> BaseTool:
        """The tool, with its result labelled before it becomes text or reaches any callback."""
        body = getattr(self._tool, f"_{method}")

        def run(*args: Any, **kwargs: Any) -> Any:
            return blocking(self._labelled(partial(body, *args, **kwargs)))

        async def arun(*args: Any, **kwargs: Any) -> Any:
            return await awaiting(self._labelled(partial(body, *args, **kwargs)))

        copy = self._tool.model_copy()
        vars(copy)[f"_{method}"] = wraps(body)(run if method == "run" else arun)
        return copy

    def _labelled(self, body: Callable[[], Any]) -> Flow[Any]:
        label = self._terms.result_labels
        try:
            result = yield Invoke(body)
            labels = label and label(self._arguments, result)
        except Exception as error:
            if not label or self._ledger.observe_only or _is_passed_on(error):
                raise
            raise ToolException(
                f"The tool {self._tool.name} or its `result_labels` raised "
                f"{type(error).__name__}. The text is withheld, since it has no labels."
            ) from None
        yield from self._record_result(_checked(labels))
        return result

    def _record_result(self, labels: Labels | None) -> Flow[None]:
        """A further envelope, if the result has labels of its own or the tool has read more."""
        ledger, before = self._ledger, ids_of(self._envelope or ())
        read = [id_ for id_ in self._round.apart(ledger) if id_ not in (*before, *self._covered)]
        if not (labels or read):
            return
        parent_ids = [*(before or self._covered), *read]
        if labels and labels.fields.get("subject_ids"):
            # Whether those people are in the scope is asked apart from the result's other labels.
            about = self._about(labels, f"result-of-{self._tool.name}", [])
            own_ids, sinks = [about["object_id"]], [self._terms.sink]
            row = self._result([*parent_ids, *own_ids], labels)
            step = yield from ledger.ask(
                sinks, own_ids, inputs=[about], outputs=[row], provisional=sinks
            )
            if not view_of_all(ledger, step, None, own_ids):
                raise NotReleased(
                    "The tool's result is withheld: it concerns someone outside the scope.",
                    remedy="Name all its subjects in the scope.",
                    reason="subject-out-of-scope",
                )
        else:
            step = yield from ledger.ask(outputs=[self._result(parent_ids, labels)])
            ledger.require_recorded(step)
        self._covered += read
        # Calls that run beside this one must still find in the scope what they have read too.
        self._take(step, in_place_of=before if self._round.answer_id else parent_ids)

    def _record_denial(self) -> Flow[None]:
        """A denial may be all that can still be written, so a refusal leaves it unmarked."""
        parent_ids = [*ids_of(self._envelope or ()), *self._round.apart(self._ledger)]
        row = self._result(parent_ids, None)
        self._envelope = None
        self._take((yield from self._ledger.ask(outputs=[row])), in_place_of=[])

    def _about(self, labels: Labels | None, transform: str, parent_ids: Sequence[str]) -> Row:
        named = labels.fields.get("subject_ids") if labels else None
        subjects = {"subject_ids": [*self._ledger.subject_ids, *named]} if named else {}
        return self._ledger.bare(transform[: limits.NAME_LENGTH], parent_ids, **subjects)

    def _result(self, parent_ids: Sequence[str], labels: Labels | None) -> Row:
        labels = labels or Labels()
        return self._ledger.bare(
            f"tool-{self._tool.name}"[: limits.NAME_LENGTH],
            list(dict.fromkeys([*parent_ids, *labels.parent_ids])),
            **labels.fields | {"integrity": "UNTRUSTED"},
        )

    def _take(self, step: Step, in_place_of: Sequence[str]) -> None:
        if step.outputs:
            self._envelope = self._ledger.last = step.outputs[-1]
            self._round.made_ids.add(self._envelope.object_id)
            self._ledger.read(self._envelope, in_place_of=in_place_of)

    def _marked(self, result: Any) -> Any:
        """Only a message that answers this call is its result, also within a `Command`."""
        if isinstance(result, ToolMessage):
            is_result = result.tool_call_id == self._call_id
            return mark(result, self._envelope) if self._envelope and is_result else result
        if self._call_id and isinstance(result, list):
            return [*map(self._marked, result)]
        update = getattr(result, "update", None) if is_dataclass(result) else None
        if self._call_id and isinstance(update, dict):
            return replace(result, update={k: self._marked(v) for k, v in update.items()})
        return result


def _checked(labels: Any) -> Labels | None:
    if labels is None or (isinstance(labels, Labels) and not labels.source_key):
        return labels
    raise InvalidRequest(
        f"A tool's labels were given as a {type(labels).__name__}, or with a `source_key`.",
        remedy="Return `Labels(...)` or None. Admit a source first, and name it in `parents`.",
    )


def _is_passed_on(error: Exception) -> bool:
    """Our denials quote no content, and LangGraph pauses a run by raising."""
    return isinstance(error, NotReleased) or is_a(error, "GraphBubbleUp")
