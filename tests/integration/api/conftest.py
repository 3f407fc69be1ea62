import pytest

from tests.conftest import POLICY

DIAGNOSTIC_SINK = """
[sinks.route-diagnostics]
purposes = ["*"]
maximum_sensitivity = "PERSONAL"
minimum_integrity = "UNTRUSTED"
payload = "full"
diagnostic = true
retention_days = 1
connector = { kind = "worker" }
"""


@pytest.fixture(scope="module")
def server(start_module_server):
    return start_module_server(POLICY.read_text() + DIAGNOSTIC_SINK)
