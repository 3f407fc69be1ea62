import secrets

import pytest

from tests.integration.exchange.reading import stored_envelopes


@pytest.fixture
def envelopes(driver, tenant):
    """A tenant's envelopes with their labels and edges, read straight from the database."""

    return lambda of=tenant: stored_envelopes(driver, of)


@pytest.fixture
def whole_graph(cypher, tenant):
    """Every node of the tenant with all its properties, and how many edges it has."""

    def read():
        rows = cypher(
            """MATCH (n:Envelope|Activity|Agent|Subject|Sweep {tenant: $tenant})
            RETURN elementId(n) AS id, properties(n) AS fields, COUNT { (n)--() } AS edges""",
            tenant=tenant,
        )
        return {row["id"]: row for row in rows}

    return read


@pytest.fixture
def breaches(admin, tenant):
    return lambda: [breach for breach in admin.audit().breaches if breach.tenant == tenant]


@pytest.fixture
def elsewhere(client_for):
    """Make a client in an empty tenant: an administrator, unless it is given roles."""

    def connect(*roles):
        return client_for("importer", *roles or ["admin"], tenant=f"t-{secrets.token_hex(6)}")

    return connect
