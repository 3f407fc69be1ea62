"""Batches in two shapes: one child for each parent, and twenty, as a document's chunks are."""

import statistics
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import TypeVar

from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.vectorstores import InMemoryVectorStore

from benchmarks import adoption, exchange, peers, shapes
from benchmarks.harness import Bench, Comparison, seconds
from benchmarks.recording import BARE, bare_recording
from benchmarks.shapes import Row
from provstore import Client, Labels
from provstore.integrations.langchain import GovernedVectorStore

T = TypeVar("T")

ROUNDS = 15
CHUNKS = 20
SINK = "batches-index"
# The two nodes and five edges that a row needs, with no rule, lock or reply.
FLOOR = """
MATCH (agent:Agent {tenant: $tenant, name: $caller})
UNWIND $rows AS row
MATCH (parent:Envelope {tenant: $tenant, object_id: row.parent_ids[0]})
CREATE (agent)<-[:WAS_ATTRIBUTED_TO]-(child:Envelope {
  tenant: $tenant, object_id: row.object_id, status: 'ACTIVE', kind: 'derived', depth: 1,
  sensitivity: parent.sensitivity, integrity: parent.integrity, expires_at: parent.expires_at,
  purposes: parent.purposes, allowed_sinks: parent.allowed_sinks, subject_ids: parent.subject_ids,
  many_subjects: false, canary_ids: [], stale: false, parent_ids: row.parent_ids,
  transform: row.transform, source_principal: $caller, recorded_by: $caller,
  created_at: datetime(), request_digest: 0
})-[:WAS_DERIVED_FROM]->(parent)
CREATE (child)-[:WAS_GENERATED_BY]->(step:Activity {
  tenant: $tenant, transform: row.transform, recorded_at: datetime()
})-[:USED]->(parent), (step)-[:WAS_ASSOCIATED_WITH]->(agent)
"""


class _Shapes:
    """Makes batches of `size` rows, taking `parents` in turn."""

    def __init__(self, parents: list[Row], size: int) -> None:
        self.size, self._turn = size, cycle(parents)

    def one_to_one(self) -> list[Row]:
        return [shapes.child(next(self._turn)) for _ in range(self.size)]

    def chunks(self) -> list[Row]:
        documents = range(self.size // CHUNKS)
        return [row for _ in documents for row in shapes.chunks(next(self._turn), CHUNKS)]


def policy(folder: Path) -> str:
    return adoption.policy(folder).replace(adoption.SINK, SINK)


def run(bench: Bench) -> Iterator[Comparison]:
    client, size = bench.client(), bench.sized(CHUNKS, 1_000, 1_000)
    parents = [shapes.source(adoption.CASE["subject"]) for _ in range(2 * size)]
    shapes.load(client, parents)
    yield from _one_caller(bench, client, _Shapes(parents, size))
    yield _indexing(bench, client, _Shapes(parents, size))
    yield _importing(bench, size)
    with peers.ml_metadata(bench.folder) as peer:
        peer.seconds("record", rows=parents)
        for name, shape, at_most in (
            ("one-to-one rows", _Shapes.one_to_one, None),
            ("chunks", _Shapes.chunks, 1 / 1.5),
        ):
            # Each batch in flight has parents of its own, as separate jobs do.
            jobs = [partial(shape, _Shapes(parents[start::4], size)) for start in range(4)]
            theirs = statistics.median(peer.seconds("record", rows=jobs[0]()) for _ in range(9))
            work = f"Record {size:,} {name}, four callers"
            yield Comparison(work, _together(client, jobs), "ml-metadata", theirs, at_most)


def _one_caller(bench: Bench, client: Client, batches: _Shapes) -> Iterator[Comparison]:
    def floor(rows: list[Row]) -> None:
        with bench.driver.session(database="neo4j") as session:
            session.run(FLOOR, tenant=caller.tenant, caller=caller.name, rows=rows).consume()

    def one_step(rows: list[Row]) -> None:
        client.derive_many(rows[0]["parent_ids"], "chunk", len(rows))

    caller = client.whoami()
    ours, chunks, step, lowest, limit = bench.medians(
        _fed(client.record, batches.one_to_one),
        _fed(client.record, batches.chunks),
        _fed(one_step, batches.chunks),
        _fed(floor, batches.one_to_one),
        bare_recording(bench, client, [batches.one_to_one() for _ in range(2 * ROUNDS)]),
        rounds=ROUNDS,
    )
    work, plain = f"Record {batches.size:,} one-to-one rows", "one-to-one rows"
    yield Comparison(work, ours, BARE, limit)
    yield Comparison(work, ours, "the floor", lowest, 1.25)
    yield Comparison(f"Record {batches.size:,} chunks", chunks, plain, ours, 0.55)
    yield Comparison(f"`derive_many` with {batches.size:,} outputs", step, plain, ours, 0.55)


def _indexing(bench: Bench, client: Client, batches: _Shapes) -> Comparison:
    def index(rows: list[Row]) -> None:
        documents = [
            Document(row["object_id"], metadata={"provstore": Labels(row["parent_ids"])})
            for row in rows
        ]
        store = InMemoryVectorStore(DeterministicFakeEmbedding(size=8))
        with client.scope(**adoption.CASE):
            GovernedVectorStore(store, SINK).add_documents(documents)

    chunks, plain = bench.medians(
        _fed(index, batches.chunks), _fed(index, batches.one_to_one), rounds=4
    )
    return Comparison(f"Index {batches.size:,} chunks", chunks, "one-to-one rows", plain, 0.55)


def _importing(bench: Bench, size: int) -> Comparison:
    def document(shape: Callable[[_Shapes], list[Row]]) -> bytes:
        return shapes.as_turtle(shape(_Shapes(parents, size)))

    def take_in(turtle: bytes) -> None:
        client.import_prov(turtle, format="turtle")

    client, parents = bench.client(), [shapes.source() for _ in range(size)]
    client.import_prov(shapes.as_turtle(parents), format="turtle", **exchange.LABELS)
    chunks, plain = bench.medians(
        _fed(take_in, partial(document, _Shapes.chunks)),
        _fed(take_in, partial(document, _Shapes.one_to_one)),
        rounds=5,
    )
    return Comparison(f"Import {size:,} chunks", chunks, "one-to-one rows", plain, 0.55)


def _fed(work: Callable[[T], object], make: Callable[[], T]) -> Callable[[], object]:
    """`work` on a new input each time. The inputs are made before the clock starts."""
    inputs = iter([make() for _ in range(2 * ROUNDS)])
    return lambda: work(next(inputs))


def _together(client: Client, jobs: list[Callable[[], list[Row]]]) -> float:
    """The time for each batch, while each job sends its own one after another."""
    batches = [[job() for _ in range(ROUNDS)] for job in jobs]
    with ThreadPoolExecutor(len(jobs)) as pool:
        total = seconds(lambda: list(pool.map(lambda own: [*map(client.record, own)], batches)))
    return total / (len(jobs) * ROUNDS)
