"""Each operation through the client, plain HTTP and the command line, on small and large input."""

import http.client
import json
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from benchmarks import shapes
from benchmarks.harness import Bench, Comparison, seconds
from provstore import Client
from provstore.client.flow import Call, Flow
from provstore.model.base import new_id

PUBLIC: dict[str, Any] = {"sensitivity": "PUBLIC", "purposes": ["*"], "allowed_sinks": ["*"]}
PUBLIC_FLAGS = "--sensitivity PUBLIC --purpose * --sink *"
CHILDREN = (
    "MATCH (:Envelope {tenant: $t, object_id: $id})<-[:WAS_DERIVED_FROM]-(d) RETURN d.object_id"
)


class Ask(NamedTuple):
    """One piece of work: a client's operation with its arguments, and the same as a command."""

    flow: Callable[[Client], Flow[Any]]
    command: list[str]


def ask(command: str, operation: str, *arguments: Any, **keywords: Any) -> Ask:
    flow = getattr(Client, operation).__wrapped__
    return Ask(lambda client: flow(client, *arguments, **keywords), command.split())


class Person(NamedTuple):
    """A subject whose one source has all the other `ids` as its children."""

    subject: str
    ids: list[str]

    @classmethod
    def recorded(cls, client: Client, size: int) -> "Person":
        rows = list(shapes.hub(shapes.source(subject := new_id()), size - 1))
        shapes.load(client, rows)
        return cls(subject, [row["object_id"] for row in rows])


def run(bench: Bench) -> Iterator[Comparison]:
    client = bench.client()
    verifier = bench.client("verifier", client.whoami().tenant)
    yield from _timed(bench, verifier, _on_one(client), rounds=15)
    for size, rounds in ((10, 15), (bench.sized(20, 1_000, 10_000), 1)):
        works = _reading(client, size) | _writing(bench, size) | _sweeping(client, size)
        named = {f"{work}, {size:,} objects": make for work, make in works.items()}
        yield from _timed(bench, client, named, rounds=rounds)


def _on_one(client: Client) -> dict[str, Callable[[], Ask]]:
    (id_,) = Person.recorded(client, 1).ids
    authority = client.admit(integrity="VERIFIED", **PUBLIC).object_id
    verify = f"verify {id_} --authority {authority} --method lookup --result confirmed"
    declassify = f"declassify {id_} --method aggregate --test-result passed"
    return {
        "Admit": partial(ask, f"admit {PUBLIC_FLAGS}", "admit", **PUBLIC),
        "Derive": partial(ask, f"derive {id_} --transform step", "derive", id_, "step"),
        "Read an envelope": partial(ask, f"show {id_}", "get", id_),
        "Verify": partial(ask, verify, "verify", id_, authority, "lookup", "confirmed"),
        "Declassify": partial(ask, declassify, "declassify", id_, "aggregate", "passed"),
    }


def _reading(client: Client, size: int) -> dict[str, Callable[[], Ask]]:
    who, ids = Person.recorded(client, size)
    root, tenant = ids[0], client.whoami().tenant
    leaf = client.derive(Person.recorded(client, size).ids, "aggregate").object_id
    sweep_id = client.wait(client.erase(Person.recorded(client, size).subject)).sweep_id
    decide = f"decide {' '.join(ids)} --sink model --purpose support --subject {who}"
    cypher = ask(
        f"cypher -p t={tenant} -p id={root}", "cypher", CHILDREN, {"t": tenant, "id": root}
    )
    holdings = f"query holdings --subject {who}"
    return {
        "Descendants": partial(ask, f"descendants {root}", "descendants", root),
        "Explanation": partial(ask, f"explain {leaf}", "explain", leaf),
        "Export": partial(ask, f"export {root}", "export", root),
        "Saved query `holdings`": partial(ask, holdings, "query", "holdings", subject_ids=who),
        "Read-only Cypher": lambda: cypher._replace(command=[*cypher.command, CHILDREN]),
        "Access report": partial(ask, f"subject access {who}", "access_report", who),
        "Dry run of an erasure": partial(ask, f"erase {who} --dry-run", "erase", who, dry_run=True),
        "Receipt": partial(ask, f"receipt get {sweep_id}", "receipt", sweep_id),
        "Decide": partial(ask, decide, "decide", ids, "model", "support", who),
    }


def _writing(bench: Bench, size: int) -> dict[str, Callable[[], Ask]]:
    def record() -> Ask:
        rows, path = shapes.families(size), bench.folder / "rows.jsonl"
        path.write_text("\n".join(map(json.dumps, rows)))
        return ask(f"record {path}", "record", rows)

    def import_() -> Ask:
        (path := bench.folder / "run.ttl").write_bytes(shapes.as_turtle(shapes.families(size)))
        return ask(f"import {path} {PUBLIC_FLAGS}", "import_prov", path, **PUBLIC)

    return {"Record a batch": record, "Import": import_}


def _sweeping(client: Client, size: int) -> dict[str, Callable[[], Ask]]:
    def sweep(kind: str, command: str, **fields: Any) -> Ask:
        root = Person.recorded(client, size).ids[0]
        return ask(f"{command} {root} --yes", "sweep", kind, object_ids=root, **fields)

    def hold() -> Ask:
        who = Person.recorded(client, size).subject
        command = f"hold place --subject {who} --ground claim --owner legal --review-on 2099-01-01"
        terms = {"ground": "claim", "owner": "legal", "review_on": "2099-01-01"}
        return ask(command, "hold", subject_ids=who, **terms)

    tighten = "sweep reclassify --sensitivity RESTRICTED"
    return {
        "Erase": partial(sweep, "erase", "erase --object"),
        "Revoke": partial(sweep, "revoke", "sweep revoke"),
        "Supersede": partial(sweep, "supersede", "sweep supersede"),
        "Restrict": partial(sweep, "restrict", "sweep restrict --object"),
        "Reclassify": partial(sweep, "reclassify", tighten, labels={"sensitivity": "RESTRICTED"}),
        "Place a hold": hold,
    }


def _timed(
    bench: Bench, client: Client, works: dict[str, Callable[[], Ask]], rounds: int
) -> Iterator[Comparison]:
    """Each interface gets work of its own, which is made ready before the clock starts."""
    connection = http.client.HTTPConnection(urlsplit(client.url).netloc)

    def by_client(asked: Ask) -> float:
        return seconds(lambda: client._run(asked.flow(client)))

    def by_http(asked: Ask) -> float:
        call = next(asked.flow(client))
        assert isinstance(call, Call)
        headers = {"Authorization": f"Bearer {client.token}", "Content-Type": call.content_type}
        return seconds(lambda: _send(connection, call, headers))

    def by_command(asked: Ask) -> float:
        return seconds(lambda: bench.command(client, *asked.command))

    def once(interface: Callable[[Ask], float], make: Callable[[], Ask]) -> float:
        asked = make()
        bench.settle(client)
        return interface(asked)

    rounds = bench.sized(1, rounds, rounds)
    for work, make in works.items():
        turns = [(once(by_client, make), once(by_http, make)) for _ in range(rounds)]
        ours, plain = map(statistics.median, zip(*turns, strict=True))
        typed = min(once(by_command, make) for _ in range(min(rounds, 2)))
        yield Comparison(work, ours, "plain HTTP", plain, command=typed)
    connection.close()


def _send(connection: http.client.HTTPConnection, call: Call, headers: dict[str, str]) -> None:
    connection.request(call.method, call.path, call.body, {**headers, **call.headers})
    reply = connection.getresponse()
    body = reply.read()
    assert reply.status < 300, body
