"""Fixtures for every test: one Neo4j and one API server for the run, and a tenant for each test.

With PROVSTORE_NEO4J_URI and PROVSTORE_SECRET_KEY set, that database is used in place of a new one.
"""

import io
import json
import os
import secrets
import sys
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import httpx
import neo4j
import pytest

from provstore.launch.database import running_neo4j
from provstore.launch.login import Credentials
from provstore.settings import MACHINE_SETTINGS, Settings, variable

POLICY = Path(__file__).with_name("policy.toml")
QUICK = {"write_lease_seconds": 3, "task_lease_seconds": 5, "upkeep_seconds": 1.5}
GIVEN = Settings()
# Each starts a Neo4j of its own. `test_serve` leaves the installation stopped, so it comes last.
FIRST = [
    *("test_doctor", "test_crashes", "test_backup", "test_serve"),
    *("test_demo", "test_complaints", "test_enforcement", "test_format_1", "test_local"),
]
# Each leaves thousands of envelopes, which every later audit would read.
LAST = [
    *("test_round_trip", "test_import", "test_public_files", "test_erasure"),
    *("test_cost_of_holds", "test_at_the_limits", "test_plans", "test_lineage"),
]


def pytest_addoption(parser):
    parser.addoption(
        "--long", action="store_true", help="run only the tests that have a long form, in it"
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "trigger: needs the commit trigger, so not Neo4j 2026.08")
    config.addinivalue_line("markers", "long_only: too slow for every run; `--long` runs it")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    def is_wanted(item):
        if item.get_closest_marker("trigger") and GIVEN.neo4j_version != "5.26":
            return False
        if config.getoption("--long"):
            return "long_run" in item.fixturenames or item.get_closest_marker("long_only")
        return not item.get_closest_marker("long_only")

    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
    items[:] = filter(is_wanted, items)
    for item in items if config.getoption("--long") else ():
        item.add_marker(pytest.mark.timeout(0), append=False)
    for item in items:
        item.add_marker(pytest.mark.xdist_group(_lane(item)))
    items.sort(key=_turn)


def _lane(item):
    """Tests that share a server run in one process, so that it starts once."""
    for fixture in ("_installation", "site"):
        if fixture in item.fixturenames:
            return fixture
    return f"{item.path.parent.name}-{item.path.stem}"


def _turn(item):
    """Slow files go first, so that neither process is left with one at the end."""
    order = [*FIRST, None, *LAST]
    return order.index(item.path.stem if item.path.stem in order else None)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _without_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _without_skips_in_ci((yield))


def _without_skips_in_ci(report):
    if os.environ.get("CI") == "true" and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"CI allows no skip. {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_users_store(tmp_path_factory):
    """Tests and their child processes share only the downloaded jars with the user."""
    with pytest.MonkeyPatch.context() as environment:
        for name in Settings.model_fields.keys() - MACHINE_SETTINGS:
            environment.delenv(variable(name), raising=False)
        environment.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("user-data")))
        environment.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("user-state")))
        # A short-lived JVM starts sooner without its optimising compiler.
        # That also shrinks its room for compiled code, which Neo4j would fill.
        options = f"-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m {GIVEN.java_options}"
        environment.setenv("PROVSTORE_JAVA_OPTIONS", options)
        # A small graph's statistics change all the time, and each change would cost a new plan.
        config = f"dbms.cypher.min_replan_interval=30m {GIVEN.neo4j_config}"
        environment.setenv("PROVSTORE_NEO4J_CONFIG", config)
        yield


@pytest.fixture(scope="session")
def long_run(pytestconfig):
    """True under `pytest --long`."""
    return pytestconfig.getoption("--long")


@pytest.fixture(scope="session")
def public_data():
    folder = os.environ.get("PROVSTORE_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("PROVSTORE_TEST_DATA does not name the folder of public data")
    return Path(folder).resolve()


@dataclass
class SharedNeo4j:
    credentials: Credentials
    secret_key: str

    @property
    def settings(self):
        """What one more API process needs to join this database."""
        names = ["neo4j_uri", "neo4j_user", "neo4j_password", "secret_key"]
        return dict(zip(names, [*self.credentials, self.secret_key], strict=True))

    @property
    def environment(self):
        return {variable(name): value for name, value in self.settings.items()}


@pytest.fixture(scope="session")
def neo4j_server(tmp_path_factory):
    if GIVEN.neo4j_uri and GIVEN.secret_key:
        password = GIVEN.neo4j_password.get_secret_value()
        credentials = Credentials(GIVEN.neo4j_uri, GIVEN.neo4j_user, password)
        yield SharedNeo4j(credentials, GIVEN.secret_key.get_secret_value())
    else:
        with running_neo4j(Settings(data_dir=tmp_path_factory.mktemp("neo4j"))) as credentials:
            yield SharedNeo4j(credentials, secrets.token_urlsafe(32))


def _server_factory(request, tmp_path_factory):
    from provstore.launch.local import local

    def start(policy_text=None, fresh_database=False, **settings):
        """Start an API process, by default under tests/policy.toml, and return its `LocalStore`.

        It joins the shared database, unless `fresh_database` asks for a Neo4j of its own (slow).
        Each process erases for the sinks of its policy, so give your own sinks their own names.
        """
        policy = POLICY
        if policy_text is not None:
            policy = tmp_path_factory.mktemp("policy") / "policy.toml"
            policy.write_text(policy_text)
        shared = {} if fresh_database else request.getfixturevalue("neo4j_server").settings
        usual = {"policy": policy, "throw_away": "data_dir" not in settings}
        return stack.enter_context(local(**usual | QUICK | shared | settings))

    with ExitStack() as stack:
        yield start


start_server = pytest.fixture(_server_factory, name="start_server")
start_module_server = pytest.fixture(_server_factory, name="start_module_server", scope="module")
start_run_server = pytest.fixture(_server_factory, name="start_run_server", scope="session")


@pytest.fixture(scope="session")
def server(neo4j_server, start_run_server):
    """The shared `LocalStore`. Override it in a module, and the fixtures below follow."""
    return start_run_server()


@pytest.fixture(scope="session")
def _installation(tmp_path_factory):
    from tests.integration.installation import Installation

    installation = Installation(tmp_path_factory.mktemp("installation"))
    yield installation
    installation.stop()


@pytest.fixture
def installation(_installation):
    """A running `provstore serve` with its own Neo4j, which a test may leave stopped."""
    _installation.start()
    return _installation


@pytest.fixture
def tenant():
    return f"tenant-{secrets.token_hex(6)}"


@pytest.fixture
def client_for(server, tenant):
    """Make a client for a principal, by default in this test's tenant."""
    own_tenant = tenant

    def connect(name, *roles, tenant=None, sinks=()):
        client = server.client(name, *roles, tenant=tenant or own_tenant, sinks=sinks)
        stack.callback(client.close)
        return client

    with ExitStack() as stack:
        yield connect


@pytest.fixture
def admin(client_for):
    return client_for("admin", "admin")


@pytest.fixture
def http(admin):
    headers = {"Authorization": f"Bearer {admin.token}"}
    with httpx.Client(base_url=admin.url, headers=headers, timeout=120) as client:
        yield client


@pytest.fixture
def driver(server):
    uri, *login = server.neo4j
    with neo4j.GraphDatabase.driver(
        uri, auth=tuple(login), notifications_min_severity="OFF"
    ) as driver:
        yield driver


@pytest.fixture
def cypher(driver):
    """Run a statement straight on the database, as someone with a Cypher shell would."""

    def run(query, /, **parameters):
        with driver.session(database="neo4j") as session:
            return session.run(query, parameters).data()

    return run


@dataclass
class CommandResult:
    exit_code: int
    stdout: str
    stderr: str

    @property
    def output(self):
        return self.stdout + self.stderr

    def json(self):
        assert self.exit_code == 0, self.output
        return json.loads(self.stdout)


@pytest.fixture
def run_cli():
    """Run the command line in this process, with no server."""
    from provstore.cli import main

    def run(*arguments, input=None, env=None):
        typed = input.encode() if isinstance(input, str) else input or b""
        stdin, stdout, stderr = (
            io.TextIOWrapper(io.BytesIO(content), "utf-8", write_through=True)
            for content in (typed, b"", b"")
        )
        exit_code = 0
        with (
            patch.multiple(sys, argv=["provstore", *map(str, arguments)], stdin=stdin),
            patch.dict(os.environ, {"COLUMNS": "200"} | (env or {})),
            redirect_stdout(stdout),
            redirect_stderr(stderr),
        ):
            try:
                main()
            except SystemExit as end:
                exit_code = end.code or 0
        printed = (each.buffer.getvalue().decode(errors="replace") for each in (stdout, stderr))
        return CommandResult(exit_code, *printed)

    return run


@pytest.fixture
def cli(run_cli, admin):
    """Run the command line against the server, as `admin` or with another `token`."""

    def run(*arguments, input=None, token=None):
        address = {"PROVSTORE_URL": admin.url, "PROVSTORE_TOKEN": token or admin.token}
        return run_cli(*arguments, input=input, env=address)

    return run
