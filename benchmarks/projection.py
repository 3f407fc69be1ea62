"""Decisions against their bare Cypher, and how redaction grows."""

import random
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from types import SimpleNamespace
from typing import Any

from benchmarks import growth, shapes
from benchmarks.harness import Bench, Comparison
from provstore.client.views.redaction import Redactor
from provstore.model.decisions import DecisionRequest
from provstore.model.policy import Policy, Redaction
from provstore.server.service.decisions import disclosures

RETRIEVED = 20
ASKED = ("model", "support", "customer-1")
# Ten times the input in at most this many times the time counts as linear.
LINEAR = 13

_LINE = (
    "The refund that your café promised within fourteen days has still not reached account {}, "
    "so I am writing once more to ask that it is paid in full, and that you confirm this today. "
)
# Each is repeated to fill a text, and keeps one of the finders or decoders as busy as it can be.
_AWKWARD = {
    "digits": "4",
    "groups of digits": "4111 ",
    "starts of IBANs": "GB29 NWBK ",
    "starts of telephone numbers": "+1 1 1 1 1 1 1 1 1 1 1 ",
    "parts of addresses": "a.b@",
    "escapes": "\\\\n",
    "JSON Lines": '{"n": 1}\n',
}


def run(bench: Bench) -> Iterator[Comparison]:
    yield from _decisions(bench)
    yield from _redaction(bench)
    yield from _awkward_text(bench)


def at_scale(bench: Bench) -> dict[str, Callable[[], object]]:
    client = bench.client(tenant=growth.TENANT)
    objects = client.record(_chunks())
    return {f"Decide on {RETRIEVED} objects": lambda: client.decide(objects, *ASKED)}


def _chunks() -> list[shapes.Row]:
    return [shapes.source(ASKED[2]) for _ in range(RETRIEVED)]


def _decisions(bench: Bench) -> Iterator[Comparison]:
    client, rounds = bench.client(), 300
    ids = [envelope.object_id for envelope in client.record(_chunks())]
    items = [(id_, _LINE * 5) for id_ in ids]
    assert all(client.project_many(items, *ASKED))
    store: Any = SimpleNamespace(
        keys=bench.keys,
        policy=Policy.read(bench.store.settings.policy),
        settings=bench.store.settings,
    )
    caller = client.whoami()
    request = partial(
        DecisionRequest, object_ids=ids, sink=ASKED[0], purpose=ASKED[1], subject_ids=[ASKED[2]]
    )
    prepared = iter(
        [
            disclosures.parameters([disclosures.prepare(store, caller, request())])
            for _ in range(2 * rounds)
        ]
    )
    decide, project, bare = bench.medians(
        lambda: client.decide(ids, *ASKED),
        lambda: client.project_many(items, *ASKED),
        lambda: bench.bare("decisions/decide", **next(prepared)),
        rounds=rounds,
    )
    yield Comparison(f"Decide on {RETRIEVED} objects", decide, "bare Cypher", bare, 2)
    yield Comparison(
        f"Decide on {RETRIEVED} objects and build their views", project, "bare Cypher", bare, 2
    )


def _redaction(bench: Bench) -> Iterator[Comparison]:
    size, count = bench.sized((20_000, 100), (10**7, 10_000), (10**7, 10_000))
    seeded = random.Random(4)
    known = [f"ACC-{seeded.randrange(10**9, 10**10)}" for _ in range(count)]
    few = known[: count // 10]

    def letter(length: int) -> str:
        return "".join(_LINE.format(seeded.choice(few)) for _ in range(length // (len(_LINE) + 12)))

    long, short = letter(size), letter(size // 10)
    whole, less_text, fewer_values, run, less_run = bench.medians(
        partial(_redact, long, known),
        partial(_redact, short, known),
        partial(_redact, long, few),
        partial(_redact, "f" * size, few),
        partial(_redact, "f" * (size // 10), few),
        rounds=2,
    )
    work = f"Redact and check {size / 1e6:g} MB, {count:,} known values"
    yield Comparison(work, whole, "a tenth of the text", less_text, LINEAR)
    yield Comparison(work, whole, "a tenth of the values", fewer_values, 2)
    yield Comparison(
        f"Redact one unbroken word of {size / 1e6:g} MB", run, "a tenth of it", less_run, LINEAR
    )


def _awkward_text(bench: Bench) -> Iterator[Comparison]:
    size = bench.sized(2_000, 200_000, 10**6)
    for name, unit in _AWKWARD.items():
        long, short = (unit * (length // len(unit)) for length in (size, size // 10))
        whole, tenth = bench.medians(
            partial(_redact, long, ["Jane Doe"]), partial(_redact, short, ["Jane Doe"]), rounds=2
        )
        yield Comparison(
            f"Redact {size / 1e6:g} MB of {name}", whole, "a tenth of it", tenth, LINEAR
        )


def _redact(text: str, known: list[str]) -> None:
    # The pattern that most people write for an address, which is quadratic if searched naively.
    patterns = Redaction().in_force | {"address": r"[\w.+-]+@[\w.-]+"}
    redactor = Redactor(b"key", known, patterns)
    assert not redactor.leaves_known_value(redactor.redact(text, Counter()))
