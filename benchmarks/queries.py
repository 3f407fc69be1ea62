"""Saved queries and console pages about one subject or object, as the store grows."""

import re
from collections.abc import Callable
from functools import partial

import httpx

from benchmarks import growth, shapes
from benchmarks.harness import Bench
from provstore.model.base import new_id


def at_scale(bench: Bench) -> dict[str, Callable[[], object]]:
    client, person = bench.client(tenant=growth.TENANT), new_id()
    family = client.record(shapes.family(person))
    client.decide(family, "model", "support", person)
    pseudonym, object_id = family[0].subject_ids[0], family[1].object_id

    browser = httpx.Client(base_url=f"{client.url}/console", follow_redirects=True)
    overview = browser.get(client.sign_in_link()).text
    form_token = re.findall(r'name="form_token" value="(\w+)"', overview)[0]

    def page(path: str, **parameters: str) -> Callable[[], object]:
        return lambda: browser.get(path, params=parameters).raise_for_status()

    def search() -> object:
        form = {"form_token": form_token, "id": person}
        return browser.post("/search", data=form).raise_for_status()

    return {
        **{
            f"Saved query `{name}`": partial(client.query, name, subject_ids=person)
            for name in ("holdings", "recipients", "erasure-impact")
        },
        "Console: the overview": page("/"),
        "Console: a search, to the subject's page": search,
        "Console: a subject's page": page("/subject", id=pseudonym),
        "Console: an object's page": page("/object", id=object_id),
    }
