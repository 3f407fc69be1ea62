"""Giving content to a model, tool or person, when it may hold anything that the scope has read."""

from collections.abc import Sequence
from typing import Any

from provstore.client.flow import Flow
from provstore.client.scope.ledger import Ledger
from provstore.client.views.build import build_views
from provstore.client.views.view import Item, View
from provstore.model import limits
from provstore.model.steps import Step


def show(
    ledger: Ledger, content: Any, sink: str, *, protocol: bool = False, restore: bool = False
) -> Flow[View]:
    """The sink's view of `content`, which is denied if anything that was read is denied.

    `protocol` and `restore` are those of `view_of_all`.
    """
    read = ledger.parent_ids
    row = ledger.bare(f"input-to-{sink}"[: limits.NAME_LENGTH], read)
    own_ids = [row["object_id"]]
    step = yield from ledger.ask([sink], read + own_ids, inputs=[row], together=True)
    view = view_of_all(ledger, step, content, own_ids, protocol=protocol, restore=restore)
    if view and not step.refusal:
        ledger.read(own_ids, in_place_of=read)
    return (yield from view.traced())


def view_of_all(
    ledger: Ledger,
    step: Step,
    content: Any,
    own_ids: Sequence[str],
    *,
    protocol: bool = False,
    restore: bool = False,
) -> View:
    """One view under all of the step's decisions. `own_ids` are those of its inputs.

    With `protocol`, `content` is a whole request to a model, in plain dicts and lists: a body such
    as `{"messages": [...], "tools": [...], **keyword_arguments}`, or a list of messages. A sink
    that takes full payloads gets that very object, unless its `fields` cut down a record that a
    message holds. For a redacting sink `views.outgoing` reduces it, or raises `NotReleased` as
    `unreadable` or `unalterable`.

    With `restore`, a sink that takes full payloads gets values in place of this scope's tokens.
    """
    [disclosure] = step.disclosures
    if restore and not disclosure.view.redact:
        content = ledger.restore(content)
    denied = [one for one in disclosure.decisions if not one.allowed]
    if step.refusal:
        # Inputs that were refused are unknown, which is the effect and not the cause.
        denied = [one for one in denied if one.object_id not in own_ids]
    if ledger.observe_only or not denied:
        ledger.require_recorded(step)
    deciding = denied[0] if denied else disclosure.decisions[-1]
    item = Item(deciding.object_id, content)
    return build_views([item], disclosure, ledger.known, ledger.observe_only, protocol=protocol)[0]
