"""Descendants and explanations, streaming, and how quickly a command starts."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

from benchmarks import growth, peers, shapes
from benchmarks.harness import Bench, Comparison, seconds
from benchmarks.peers import Peer
from benchmarks.recording import BARE, BARE_AND_HTTP
from provstore import Client
from provstore.client.flow import Call, Flow, route


class Question(NamedTuple):
    """One question, by the name that each interface has for it."""

    title: str
    call: str
    route: str
    statement: str
    direction: str


DOWN = Question("{:,} descendants", "descendants", "descendants", "descendants", "DOWNSTREAM")
UP = Question("Explanation of a {:,}-step chain", "explain", "explanation", "ancestry", "UPSTREAM")


def run(bench: Bench) -> Iterator[Comparison]:
    client = bench.client()
    yield from _small(bench, client)
    with peers.ml_metadata(bench.folder) as peer:
        yield from _large(bench, client, peer)
    yield from _start_up(bench)
    yield from _streaming(bench, client)


def at_scale(bench: Bench) -> dict[str, Callable[[], object]]:
    client = bench.client(tenant=growth.TENANT)
    root, *_, leaf = client.record(shapes.family())
    return {
        "Nine descendants": lambda: client.descendants(root),
        "A small explanation": lambda: client.explain(leaf),
    }


def _small(bench: Bench, client: Client) -> Iterator[Comparison]:
    for shape, rows in {
        "a family of 10": shapes.family(),
        "40 diamonds": shapes.diamonds(40),
    }.items():
        shapes.load(client, rows)
        root, leaf = rows[0]["object_id"], rows[-1]["object_id"]
        down, bare_down, up, bare_up, http = bench.medians(
            partial(client.descendants, root),
            _bare(bench, client, "descendants", root),
            partial(client.explain, leaf),
            _bare(bench, client, "ancestry", leaf),
            bench.empty_round_trip,
            rounds=300,
        )
        yield Comparison(f"Descendants in {shape}", down, BARE_AND_HTTP, bare_down + http, 1.5)
        yield Comparison(f"Explanation in {shape}", up, BARE_AND_HTTP, bare_up + http, 1.5)


def _large(bench: Bench, client: Client, peer: Peer) -> Iterator[Comparison]:
    hub = list(shapes.hub(shapes.source(), bench.sized(20, 10_000, 10_000)))
    chain = shapes.chain(bench.sized(20, 1_000, 1_000))
    for question, rows, start, at_most in ((DOWN, hub, hub[0], 0.5), (UP, chain, chain[-1], 1 / 3)):
        shapes.load(client, rows)
        peer.seconds("record", rows=rows)
        object_id, size = start["object_id"], len(rows) - 1
        ours, http, limit = bench.medians(
            partial(getattr(client, question.call), object_id),
            partial(_download, client, object_id, question.route),
            _bare(bench, client, question.statement, object_id),
            rounds=10,
        )
        asked = {"object_id": object_id, "direction": question.direction, "expected": size}
        theirs = statistics.median(peer.seconds("lineage", **asked) for _ in range(5))
        (typed,) = bench.medians(partial(bench.command, client, question.call, object_id), rounds=2)
        work = question.title.format(size)
        yield Comparison(work, ours, "ml-metadata", theirs, at_most, command=typed)
        yield Comparison(work, ours, BARE, limit)
        yield Comparison(work, ours, "plain HTTP", http)


def _streaming(bench: Bench, client: Client) -> Iterator[Comparison]:
    root, children = shapes.source(), bench.sized(2_000, 100_000, 1_000_000)
    shapes.load(client, shapes.hub(root, children))
    with bench.new_process(client) as (reader, peak_megabytes), ThreadPoolExecutor() as pool:
        small, waits = partial(reader.get, root["object_id"]), []
        (idle,) = bench.medians(small, rounds=50)
        download = pool.submit(
            seconds, partial(_download, reader, root["object_id"], "descendants")
        )
        while not (download.done() and waits):
            waits.append(seconds(small))
            time.sleep(0.02)
        memory = peak_megabytes()
    work = f"streaming {children:,} descendants"
    count = seconds(client.audit)
    yield Comparison(f"API memory, {work}", memory, "the target", 300, 1, unit="MB")
    yield Comparison(f"A small read while {work}", statistics.median(waits), "when idle", idle)
    yield Comparison("Audit of the whole store", count, work, download.result())


def _start_up(bench: Bench) -> Iterator[Comparison]:
    def python(*arguments: str) -> Callable[[], object]:
        command = [sys.executable, *arguments]
        return partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)

    helping, importing = bench.medians(
        python("-m", "provstore", "--help"), python("-c", "import provstore"), rounds=5
    )
    yield Comparison("`provstore --help`", helping, "the target", 0.3, 1)
    yield Comparison("`import provstore`", importing, "the target", 0.3, 1)


def _bare(bench: Bench, client: Client, name: str, object_id: str) -> Callable[[], object]:
    tenant = client.whoami().tenant
    return partial(bench.bare, f"envelopes/{name}", tenant=tenant, object_id=object_id, limit=2**62)


def _download(client: Client, object_id: str, what: str) -> None:
    def flow() -> Flow[None]:
        with tempfile.TemporaryFile() as file:
            yield Call(
                "GET", route("/v1/envelopes/{}/" + what, object_id), open_stream=lambda: file.write
            )

    client._run(flow())
