import secrets

import pytest

from tests.integration.queries.browsing import LABELS, Visitor
from tests.integration.queries.scenario import ANN, Scenario


def build(server):
    tenant = f"tenant-{secrets.token_hex(6)}"
    app = server.client("app", "admin", tenant=tenant)
    scenario = Scenario(app, server.client("dana", "verifier", "approver", tenant=tenant))
    scenario.tenant = tenant
    scenario.privacy = server.client("pat", "privacy", tenant=tenant)
    return scenario


@pytest.fixture(scope="session")
def scenario(server):
    """Built twice with the same ids, so that a query which crosses tenants gives too much."""
    twins = [build(server), build(server)]
    for each in twins:
        each.settle()
    return twins[0]


@pytest.fixture
def visitor(admin):
    """Signed in to the console of a tenant that has one letter, from Ann."""
    admin.admit(object_id="letter", subject_ids=[ANN], **LABELS)
    with Visitor(admin) as signed_in:
        yield signed_in
