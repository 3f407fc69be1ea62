"""Saved queries, access reports and console pages: with many rows, and as the store grows."""

import re
from collections.abc import Callable, Iterator
from functools import partial

import httpx

from benchmarks import growth, shapes
from benchmarks.harness import Bench, Comparison
from provstore.model.base import new_id
from provstore.model.batches import batches


def run(bench: Bench) -> Iterator[Comparison]:
    """One person's objects, of which a tenth were given to a model and have a copy."""
    client, person, count = bench.client(), new_id(), bench.sized(100, 10_000, 100_000)
    rows = list(shapes.hub(shapes.source(person), count - 1))
    shapes.load(client, rows)
    root = rows[0]["object_id"]
    for ids in batches([row["object_id"] for row in rows[::10]], 1_000):
        decided = client.decide(ids, "model", "support", person, locators={i: i for i in ids})
        client.confirm_copies(str(each.copy_id) for each in decided.decisions)
    client.hold(object_ids=rows[1]["object_id"], ground="g", owner="o", review_on="2090-01-01")

    asks: dict[str, tuple[Callable[[], object], str]] = {
        f"Saved query `{name}`": (
            partial(client.query, name, subject_ids=person, limit=count),
            f"query {name} --subject {person} --limit {count}",
        )
        for name in ("holdings", "recipients", "erasure-impact")
    } | {
        "Access report": (partial(client.access_report, person), f"subject access {person}"),
        "Access answer": (partial(client.access_answer, person), f"subject answer {person}"),
    }
    calls = [partial(client.descendants, root), *(call for call, _ in asks.values())]
    lines = [f"descendants {root}", *(line for _, line in asks.values())]
    commands = [partial(bench.command, client, *line.split()) for line in lines]
    for way, contestants, rounds in (("client", calls, 7), ("command line", commands, 2)):
        baseline, *times = bench.medians(*contestants, rounds=rounds)
        for name, time in zip(asks, times, strict=True):
            work = f"{name} on {count:,} objects, by {way}"
            yield Comparison(work, time, "as many descendants", baseline, 2)


def at_scale(bench: Bench) -> dict[str, Callable[[], object]]:
    client, person = bench.client(tenant=growth.TENANT), new_id()
    family = client.record(shapes.family(person))
    client.decide(family, "model", "support", person)
    pseudonym, object_id = family[0].subject_ids[0], family[1].object_id

    browser = httpx.Client(base_url=f"{client.url}/console", follow_redirects=True)
    overview = browser.get(client.sign_in_link()).text
    form_token = re.findall(r'name="form_token" value="(.*?)"', overview)[0]

    def page(path: str, **parameters: str) -> Callable[[], object]:
        return lambda: browser.get(path, params=parameters).raise_for_status()

    def search(text: str) -> Callable[[], object]:
        form = {"form_token": form_token, "to": "/console/search", "text": text}
        return lambda: browser.post("/ask", data=form).raise_for_status()

    return {
        **{
            f"Saved query `{name}`": partial(client.query, name, subject_ids=person)
            for name in ("holdings", "recipients", "erasure-impact")
        },
        "Console: the overview": page("/"),
        "Console: a search, to the person's page": search(person),
        "Console: a search by the start of an id": search(object_id[:-2]),
        "Console: the newest objects": page("/search"),
        "Console: a person's page": page("/person", subject_ids=pseudonym),
        "Console: an object's page": page("/object", id=object_id),
    }
