"""Single admissions and derivations, odd shapes, and the two events."""

from collections.abc import Callable, Iterator
from itertools import cycle
from typing import Any

from benchmarks import growth, peers, shapes
from benchmarks.harness import Bench, Comparison
from benchmarks.peers import Peer
from benchmarks.shapes import Row
from provstore import Client
from provstore.model.envelopes import EnvelopeRequest
from provstore.server.service.envelopes import envelope_rows, writes

BARE = "bare Cypher"
BARE_AND_HTTP = "bare Cypher + empty request"


def run(bench: Bench) -> Iterator[Comparison]:
    client = bench.client()
    parents = [shapes.source() for _ in range(bench.sized(20, 2_000, 2_000))]
    shapes.load(client, parents)
    with peers.ml_metadata(bench.folder) as peer:
        peer.seconds("record", rows=parents)
        yield from _singles(bench, client, parents, peer)
    yield from _odd_shapes(bench, client)
    yield from _events(bench, client)


def at_scale(bench: Bench) -> dict[str, Callable[[], object]]:
    client = bench.client(tenant=growth.TENANT)
    (parent,) = client.record([shapes.source()])
    return {
        "One admission": lambda: client.record([shapes.source()]),
        "One derivation": lambda: client.derive(parent, "summarise"),
    }


def _singles(bench: Bench, client: Client, parents: list[Row], peer: Peer) -> Iterator[Comparison]:
    rounds, turn = 1_000, cycle(parents)

    def row() -> Row:
        return shapes.child(next(turn), next(turn))

    ours, limit, http = bench.medians(
        lambda: client.derive(row()["parent_ids"], "summarise"),
        bare_recording(bench, client, [[row()] for _ in range(2 * rounds)]),
        bench.empty_round_trip,
        rounds=rounds,
    )
    theirs = peer.seconds("record_singly", rows=[row() for _ in range(200)]) / 200
    yield Comparison("One derivation, two parents", ours, BARE_AND_HTTP, limit + http, 1.5)
    yield Comparison("One derivation, two parents", ours, "ml-metadata", theirs)
    ours, limit = bench.medians(
        lambda: client.admit(**shapes.source()),
        bare_recording(bench, client, [[shapes.source()] for _ in range(rounds)]),
        rounds=rounds // 2,
    )
    yield Comparison("One admission, a new subject", ours, BARE_AND_HTTP, limit + http, 1.5)


def _odd_shapes(bench: Bench, client: Client) -> Iterator[Comparison]:
    many = [shapes.source() for _ in range(bench.sized(50, 10_000, 10_000))]
    shapes.load(client, many)
    people = bench.sized(50, 20_000, 100_000)
    for work, rows in {
        f"One derivation, {len(many):,} parents": lambda: [shapes.child(*many)],
        "A chain of 1,000 in one batch": lambda: shapes.chain(bench.sized(10, 999, 999)),
        f"Admit an aggregate of {people:,} subjects": lambda: [
            shapes.source(*(shapes.new_id() for _ in range(people)))
        ],
    }.items():
        given = iter([rows(), rows()])
        ours, limit = bench.medians(
            lambda given=given: client.record(next(given)),  # type: ignore[misc]
            bare_recording(bench, client, [rows(), rows()]),
            rounds=1,
        )
        yield Comparison(work, ours, BARE, limit)


def _events(bench: Bench, client: Client) -> Iterator[Comparison]:
    verifier = bench.client("verifier", client.whoami().tenant)
    claims = iter(client.record(shapes.source() for _ in range(bench.sized(6, 1_200, 1_200))))
    register = client.admit(
        sensitivity="INTERNAL", integrity="VERIFIED", purposes=["*"], allowed_sinks=["*"]
    )
    derivation, verification, declassification = bench.medians(
        lambda: client.derive(next(claims), "summarise"),
        lambda: verifier.verify(next(claims), register, "lookup", "confirmed"),
        lambda: client.declassify(next(claims), "aggregate", "passed"),
        rounds=200,
    )
    yield Comparison("One verification", verification, "one derivation", derivation)
    yield Comparison("One declassification", declassification, "one derivation", derivation)


def bare_recording(bench: Bench, client: Client, batches: list[list[Row]]) -> Callable[[], Any]:
    """Sends the next of `batches`, whose parameters are prepared before the clock starts."""
    caller = client.whoami()
    prepared = [
        writes.parameters(
            caller,
            [envelope_rows.prepare(bench.keys, caller, [EnvelopeRequest(**r) for r in rows], True)],
        )
        for rows in batches
    ]
    remaining = iter(prepared)
    return lambda: bench.bare("envelopes/record", **next(remaining))
