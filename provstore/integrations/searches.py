"""What a search hands on besides numbers: its query to the embedder, its filter to the store."""

from collections.abc import Mapping
from typing import Any

from provstore.client.flow import Flow
from provstore.client.scope.ledger import Ledger
from provstore.client.scope.sinks import view_of_all
from provstore.client.views.content import plain
from provstore.client.views.view import View
from provstore.errors import NotReleased
from provstore.integrations.shared import ask_about_all
from provstore.model.steps import Step

_SETTINGS = {"k", "fetch_k", "lambda_mult", "score_threshold", "offset", "batch_size"}
_OTHER_SINK = (
    "If the store may be asked what it may not keep, give the wrapper a sink for that "
    "as `filter_sink`."
)


class Search:
    """One call to a store. Any part may hold all that was read, so each sink is asked once."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._asked: dict[str, tuple[Step, list[str]]] = {}

    def query(self, query: Any, sink: str) -> Flow[Any]:
        """The query as the sink that embeds it may see it. Raises `NotReleased` if it may not."""
        view = yield from self._view(query, sink)
        if not view:
            raise view.refusal(
                "The search was not made. If another recipient embeds this store's queries, "
                "give the wrapper that sink as `embedder`."
            )
        return view.content

    def options(self, options: Mapping[str, Any], sink: str) -> Flow[dict[str, Any]]:
        """Keyword arguments, such as a filter, as the store may see them."""
        content = {name: value for name, value in options.items() if _is_content(name, value)}
        if not content:
            return dict(options)
        view = yield from self._view([*content.values()], sink)
        if not view:
            raise view.refusal(f"The store was not given {_listed(content)}. {_OTHER_SINK}")
        if view.withheld:  # a filter with a condition left out would find the wrong things
            raise NotReleased(
                f"{_listed(content)} names a field that {sink!r} may not see.",
                remedy=_OTHER_SINK,
                reason="field-not-listed",
            )
        reduced = zip(content, view.content, strict=True) if view.removed else ()
        return dict(options) | {name: _in_place_of(content[name], new) for name, new in reduced}

    def _view(self, content: Any, sink: str) -> Flow[View]:
        if sink not in self._asked:
            self._asked[sink] = yield from ask_about_all(self._ledger, sink, "query")
        step, own_ids = self._asked[sink]
        return view_of_all(self._ledger, step, content, own_ids)


def _is_content(name: str, value: Any) -> bool:
    """A function, which is how an in-memory store is filtered, runs here and is sent nowhere."""
    is_setting = name in _SETTINGS and isinstance(value, int | float)
    return not (is_setting or value is None or isinstance(value, bool) or callable(value))


def _in_place_of(original: Any, reduced: Any) -> Any:
    """Redaction gives plain data, which cannot stand for an object of the store's own class."""
    if plain(original) == reduced:
        return original
    if plain(original) == original:
        return reduced
    raise NotReleased(
        f"The store takes redacted content, and this {type(original).__name__} holds a value "
        "that must be removed.",
        remedy="Build it from `scope.show(value, sink).content`.",
        reason="unalterable",
    )


def _listed(content: Mapping[str, Any]) -> str:
    return ", ".join(f"`{name}`" for name in content)
