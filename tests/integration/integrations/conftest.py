from pathlib import Path

import pytest

from tests.integration.integrations.endpoint import Endpoint

POLICY = Path(__file__).with_name("policy.toml")


@pytest.fixture(scope="package")
def server(neo4j_server, start_run_server):
    with start_run_server(POLICY.read_text()) as server:
        yield server


@pytest.fixture
def endpoint():
    with Endpoint() as endpoint:
        yield endpoint


@pytest.fixture
def serving(admin):
    def scope(subject="ada", client=admin, **options):
        return client.scope(
            subject=subject, **{"purpose": "support", "retention_days": 30} | options
        )

    return scope


@pytest.fixture
def requests_of(monkeypatch):
    """Start listing the paths that a blocking client sends."""

    def watch(client):
        paths, send = [], client._connection.send
        monkeypatch.setattr(
            client._connection, "send", lambda call: paths.append(call.path) or send(call)
        )
        return paths

    return watch


@pytest.fixture
def count(cypher, tenant):
    """How many nodes of this tenant have the label, or how many edges start at any of them."""

    def count(label=None):
        if label:
            query = f"MATCH (n:{label} {{tenant: $tenant}}) RETURN count(n) AS n"
            return cypher(query, tenant=tenant)[0]["n"]
        return sum(
            cypher(f"MATCH (:{kind} {{tenant: $t}})-[e]->() RETURN count(e) AS n", t=tenant)[0]["n"]
            for kind in ("Envelope", "Activity", "Disclosure", "Copy")
        )

    return count
