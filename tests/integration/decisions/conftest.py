"""A server under the starter policy, with a few more sinks, and one customer's letter."""

from dataclasses import dataclass
from importlib.resources import files

import pytest

MORE_SINKS = """
[sinks.narrow]
purposes = ["*"]
maximum_sensitivity = "PERSONAL"
minimum_integrity = "UNTRUSTED"
payload = "redacted"
fields = ["complaint", "outcome"]

[sinks.name-blind]
purposes = ["*"]
maximum_sensitivity = "PERSONAL"
minimum_integrity = "UNTRUSTED"
payload = "redacted"
detector = "presidio"

[sinks.registry]
purposes = ["*"]
maximum_sensitivity = "PERSONAL"
minimum_integrity = "UNTRUSTED"
payload = "full"
multi_subject = true
operator = "Records Ltd"
region = "EU"
retention_days = 30
connector = { kind = "manual" }

[declassification.reviewed-sample]
maximum_input = "PERSONAL"
sensitivity = "PERSONAL"
purposes = ["evaluation"]
allowed_sinks = ["evaluation-set"]
retention_days = 30
test = "short-enough"
"""


@dataclass(frozen=True)
class Complaint:
    purpose = "complaint-investigation"
    customer = "customer-1042"
    scope = (purpose, customer)
    account = "4417 1234 5678"
    address = "jane.doe@example.test"
    canary = "CANARY-7Q2X9"
    text = f"My refund is late. Account 4417-1234-5678, mail {address}. {canary}"


@pytest.fixture(scope="package")
def policy_text():
    starter = (files("provstore.model") / "starter-policy.toml").read_text()
    return starter.replace("# restricted =", "restricted =") + MORE_SINKS


@pytest.fixture(scope="package")
def server(neo4j_server, start_run_server, policy_text):
    with start_run_server(policy_text) as server:
        yield server


@pytest.fixture
def case():
    return Complaint()


@pytest.fixture
def app(client_for):
    return client_for("complaints-app", "writer")


@pytest.fixture
def admit(app, admin, case):
    """Admit the customer's data, or with `public=True` a verified public document."""

    def admit(public=False, **labels):
        usual = {"purposes": [case.purpose], "allowed_sinks": ["*"]}
        if public:
            usual |= {"sensitivity": "PUBLIC", "integrity": "VERIFIED"}
        else:
            usual |= {"sensitivity": "PERSONAL", "subject_ids": [case.customer]}
            usual |= {"retention_days": 90}
        labels = usual | labels
        return (admin if "integrity" in labels else app).admit(**labels)

    return admit


@pytest.fixture
def letter(admit, case):
    return admit(canary_ids=[case.canary])


@pytest.fixture
def copies(cypher, tenant):
    """The state of each copy in this tenant, oldest first."""
    query = "MATCH (c:Copy {tenant: $tenant}) RETURN c.state AS state ORDER BY c.registered_at"
    return lambda: [row["state"] for row in cypher(query, tenant=tenant)]
