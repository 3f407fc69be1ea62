"""The one way in which every form is shown and sent.

A form's page has a random key in its address, and what was sent is kept as a draft under that key.
Sending always leads on to a page that is fetched with GET: the result, or the form with what was
wrong. So Back and reload find the entries again, and entries that were acted on are not again.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeAlias
from uuid import UUID
from weakref import WeakValueDictionary

import orjson
from fastapi import Response

from provstore.errors import InvalidRequest, ProvstoreError
from provstore.server.console import wording
from provstore.server.console.fields import Done, Form
from provstore.server.console.markup import with_parameters
from provstore.server.console.visit import Fields, Visit, go_to, lines_of, new_key
from provstore.server.graph.connection import Row
from provstore.server.service.admin import drafts

Describe: TypeAlias = Callable[[Visit], Awaitable[Form]]

_SESSION_ENDED = InvalidRequest(
    "Your session had ended, so nothing was done.",
    remedy="What you entered is below. Check it, and send it again.",
)
# The second of a double click waits for the first, and then finds that it was done.
_sending: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


async def show(describe: Describe, visit: Visit) -> Response:
    if not (key := visit.text("form")):
        return go_to(visit.here(form=new_key()))
    form = await describe(visit)
    draft = await drafts.find(visit.store, visit.owner, key) or {}
    return await visit.page(
        form.template,
        form=form,
        typed=draft.get("typed"),
        error=draft.get("error"),
        sent=draft.get("sent"),
        **form.values,
    )


async def send(describe: Describe, visit: Visit, typed: Fields) -> Response:
    key = visit.text("form") or new_key()
    async with _sending.setdefault(key, asyncio.Lock()):
        earlier = await drafts.find(visit.store, visit.owner, key) or {}
        form = await describe(visit)
        typed = _with_earlier_files(form, typed, earlier)
        if "sent" in earlier and earlier["typed"] == typed:
            return go_to(with_parameters(earlier["sent"]["to"], done=key))
        draft: Row = {"typed": typed}
        try:
            outcome = await _act(form, visit, key, typed)
        except ProvstoreError as error:
            labels = {each.name: each.label for each in form.fields}
            draft["error"] = wording.plain(error, labels, lines_of(typed.get("subject_ids", ())))
            outcome = Done(visit.here(form=key))
        if isinstance(outcome, Done) and outcome.said:
            draft["sent"] = outcome._asdict()
        await drafts.keep(visit.store, visit.owner, key, draft)
    if isinstance(outcome, Response):
        return outcome
    return go_to(with_parameters(outcome.to, done=key) if outcome.said else outcome.to)


async def put_aside(visit: Visit, owner: drafts.Owner, typed: Fields) -> str:
    """Keep a form whose session has ended. Gives the address at which it can be sent again."""
    key = visit.text("form") or new_key()
    earlier = await drafts.find(visit.store, owner, key) or {}
    if not ("sent" in earlier and earlier["typed"] == typed):
        draft = {"typed": typed, "error": wording.plain(_SESSION_ENDED)}
        await drafts.keep(visit.store, owner, key, draft)
    return visit.here(form=key)


async def _act(form: Form, visit: Visit, key: str, typed: Fields) -> Done | Response:
    entries = form.entries(typed)
    content = orjson.dumps([visit.here(form=key), typed]).decode()
    entries.once = str(UUID(bytes=visit.store.keys.derive("once", content)[:16], version=4))
    return await form.act(entries)


def _with_earlier_files(form: Form, typed: Fields, earlier: Row) -> Fields:
    """A browser cannot fill in a file again, so one that was sent stays until another is."""
    files = {each.name for each in form.fields if each.kind == "file"}
    return {name: file for name, file in earlier.get("typed", {}).items() if name in files} | typed
