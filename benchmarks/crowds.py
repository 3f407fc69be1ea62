"""Sixty-four callers at once, each sending its next request when the last is answered."""

import asyncio
import statistics
import time
from collections.abc import Awaitable, Callable, Iterator
from itertools import cycle
from typing import NamedTuple

import uvloop

from benchmarks import peers, shapes
from benchmarks.harness import Bench, Comparison
from provstore import AsyncClient, Client
from provstore.client.flow import post
from provstore.model.steps import Step, StepRequest

CALLERS = 64
ROUNDS = 3
SUBJECT = "customer-1042"
# One request of one of the callers, who are numbered.
Request = Callable[[AsyncClient, int], Awaitable[object]]


class Timing(NamedTuple):
    """The crowd's time for each request, the mean wait, and the wait that 1% exceed."""

    each: float
    mean_wait: float
    long_wait: float


def run(bench: Bench) -> Iterator[Comparison]:
    yield from _popular_objects(bench)
    yield from _derivations(bench)


def _popular_objects(bench: Bench) -> Iterator[Comparison]:
    client = bench.client()
    ids = [one.object_id for one in client.record(shapes.source(SUBJECT) for _ in range(5))]

    def step(caller: AsyncClient, _: int) -> Awaitable[object]:
        asked = {"object_ids": ids, "sink": "model", "purpose": "support", "subject_ids": [SUBJECT]}
        answer = {"parent_ids": ids, "transform": "answer"}
        request = StepRequest.model_validate({"decisions": [asked], "outputs": [answer]})
        return caller._run(post("/v1/steps", request, Step))

    deriving, deciding, stepping = _timings(
        bench,
        ([client], lambda caller, _: caller.derive(ids, "answer")),
        ([client], lambda caller, _: caller.decide(ids, "model", "support", [SUBJECT])),
        ([client], step),
    )
    for kind, ours in {"decision": deciding, "whole step": stepping}.items():
        work = f"Each {kind} on five popular objects, {CALLERS} callers"
        yield Comparison(work, ours.each, "a derivation from them", deriving.each, 1 / 0.8)
        yield Comparison(f"{work}: the slowest 1%", ours.long_wait, "the mean", ours.mean_wait, 3)


def _derivations(bench: Bench) -> Iterator[Comparison]:
    parents, tenants = (
        [shapes.source() for _ in range(CALLERS)],
        [bench.client() for _ in range(16)],
    )
    for client in tenants:
        client.record(parents)
    with peers.ml_metadata(bench.folder) as peer:
        peer.seconds("record", rows=parents)
        rows = [shapes.child(parents[0]) for _ in range(200)]
        theirs = peer.seconds("record_singly", rows=rows) / len(rows)

    def from_own(caller: AsyncClient, number: int) -> Awaitable[object]:
        return caller.derive(parents[number]["object_id"], "summarise")

    crowds = {
        "own parents": (tenants[:1], from_own),
        "one parent": (tenants[:1], lambda caller, _: from_own(caller, 0)),
        "16 tenants": (tenants, from_own),
    }
    for how, ours in zip(crowds, _timings(bench, *crowds.values()), strict=True):
        work = f"Each single derivation, {CALLERS} callers, {how}"
        yield Comparison(work, ours.each, "ml-metadata", theirs, 0.5)


def _timings(bench: Bench, *crowds: tuple[list[Client], Request]) -> list[Timing]:
    """Each crowd's median round. They take turns, after warming up for as many rounds again."""
    each = bench.sized(2, 50, 100)
    turns = [[uvloop.run(_round(*crowd, each)) for crowd in crowds] for _ in range(2 * ROUNDS)]
    return [statistics.median_low(rounds) for rounds in zip(*turns[ROUNDS:], strict=True)]


async def _round(principals: list[Client], request: Request, each: int) -> Timing:
    async def caller(client: AsyncClient, number: int) -> None:
        for _ in range(each):
            asked = time.perf_counter()
            await request(client, number)
            waits.append(time.perf_counter() - asked)

    clients = [AsyncClient(principal.url, principal.token) for principal in principals]
    waits: list[float] = []
    started = time.perf_counter()
    await asyncio.gather(*map(caller, cycle(clients), range(CALLERS)))
    total = time.perf_counter() - started
    await asyncio.gather(*(client.close() for client in clients))
    return Timing(
        total / len(waits), statistics.mean(waits), statistics.quantiles(waits, n=100)[-1]
    )
