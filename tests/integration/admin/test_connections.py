"""Dropped connections, repeated requests and more callers than the server takes."""

import socket
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from provstore.client.sync_client import Client
from tests.integration.installation import PUBLIC, about, eventually


@pytest.fixture(scope="module")
def server(start_module_server):
    """Its write lease outlasts a repeated decision on any machine."""
    return start_module_server(write_lease_seconds=60, max_open_requests=32)


@pytest.fixture
def unlucky(http):
    """Makes clients whose every request is carried out twice: the first reply is lost."""
    lost = set()

    class Relay(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            reply = http.post(self.path, content=body, headers=dict(self.headers))
            if body not in lost:
                return lost.add(body)
            self.send_response(reply.status_code)
            self.end_headers()
            return self.wfile.write(reply.content)

    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever, args=[0.01]).start()
        yield lambda client: Client(f"http://127.0.0.1:{relay.server_port}", client.token)
        relay.shutdown()
    assert lost


def test_a_request_whose_reply_was_lost_is_repeated_and_counts_once(
    unlucky, admin, client_for, cypher, tenant
):
    client, verifier = unlucky(admin), unlucky(client_for("reviewer", "verifier"))
    letter = client.admit(**about("customer-1"))
    register = client.admit(integrity="VERIFIED", **PUBLIC)
    claim, _ = client.derive_many(letter, "extract", 2)
    verifier.verify(claim, register, "lookup", "confirmed")
    client.decide(claim, "index", "x", "customer-1", locators={claim.object_id: "key"})
    client.hold(object_ids=register, ground="audit", owner="legal", review_on="2099-01-01")
    client.erase("customer-1")

    rows = cypher(
        "MATCH (n {tenant: $tenant}) UNWIND labels(n) AS label RETURN label, count(*) AS count",
        tenant=tenant,
    )
    counts = {row["label"]: row["count"] for row in rows}
    once = dict.fromkeys(["Verification", "Disclosure", "Copy", "Hold", "Sweep", "Subject"], 1)
    assert {label: counts.get(label) for label in [*once, "Envelope"]} == once | {"Envelope": 5}
    edges = "MATCH ({tenant: $tenant})-[edge:WAS_DERIVED_FROM]->() RETURN count(edge) AS count"
    assert cypher(edges, tenant=tenant) == [{"count": 3}]


def unfinished_request(client):
    """A connection that has sent all of an admission but its last byte."""
    address = httpx.URL(client.url)
    connection = socket.create_connection((address.host, address.port))
    body = '{"object_id": "cut", "sensitivity": "PUBLIC", "purposes": [], "allowed_sinks": []}'
    connection.sendall(
        f"POST /v1/envelopes HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {client.token}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body) + 1}\r\n\r\n{body}".encode()
    )
    return connection


def test_overload_is_refused_to_its_cause_alone_and_dropped_requests_free_their_places(
    admin, http, client_for, tenant
):
    colleagues = [client_for(f"app-{number}", "writer") for number in range(6)]
    stranger = client_for("app", "writer", tenant=f"other-{tenant}")
    with ExitStack() as connections:

        def fill_the_share_of(client):
            def is_refused():
                connections.enter_context(unfinished_request(client))
                headers = {"Authorization": f"Bearer {client.token}"}
                return http.get("/v1/envelopes/cut", headers=headers).status_code == 429

            eventually(is_refused)

        fill_the_share_of(admin)
        refusal = http.get("/v1/envelopes/cut")
        assert int(refusal.headers["Retry-After"]) >= 1
        assert refusal.json()["type"].endswith(":overloaded")
        assert colleagues[0].admit(**PUBLIC)
        for colleague in colleagues:
            fill_the_share_of(colleague)
        assert stranger.admit(**PUBLIC)
        assert stranger.health().status == "ok"
    eventually(lambda: "provstore_open_requests 1.0" in http.get("/metrics").text)
    assert http.get("/v1/envelopes/cut").status_code == 404
