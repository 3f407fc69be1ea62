import shutil

import psycopg
import pytest

from provstore.model.policy import ConnectorSpec
from provstore.model.tasks import Task
from provstore.recall.connector import open_connector
from tests.integration.sweeps import stores
from tests.integration.sweeps.application import PATIENT, Application, Estate
from tests.integration.sweeps.servers import (
    free_port,
    running_chroma,
    running_mysql,
    running_postgres,
    running_redis,
    running_redis_cluster,
)
from tests.passes import clear


def _require(program):
    if not shutil.which(program):
        pytest.skip(f"`{program}` is not on PATH")


@pytest.fixture(scope="session")
def postgres_url():
    _require("initdb")
    with running_postgres() as url:
        yield url


@pytest.fixture(scope="session")
def pgvector_url(postgres_url):
    with psycopg.connect(postgres_url) as database:
        if not database.execute(
            "SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"
        ).fetchall():
            pytest.skip("this PostgreSQL has no pgvector")
    return postgres_url


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    _require("redis-server")
    with running_redis(tmp_path_factory.mktemp("redis"), free_port()) as url:
        yield url


@pytest.fixture(scope="session")
def redis_cluster_urls(tmp_path_factory, redis_url):
    with running_redis_cluster(tmp_path_factory.mktemp("cluster")) as url:
        yield url, redis_url


@pytest.fixture(scope="session")
def mysql_port():
    _require("mysqld")
    with running_mysql() as port:
        yield port


@pytest.fixture(scope="session")
def chroma_url(tmp_path_factory):
    with running_chroma(tmp_path_factory.mktemp("chroma")) as url:
        yield url


@pytest.fixture(scope="session")
def s3_endpoint():
    from moto.server import ThreadedMotoServer

    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("AWS_EC2_METADATA_DISABLED", "true")
        server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
        server.start()
        yield "http://{}:{}".format(*server.get_host_and_port())
        server.stop()


@pytest.fixture(scope="session")
def estate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("estate")
    estate = Estate(
        archive=stores.Folder(folder),
        index=stores.Sqlite(folder),
        cache=stores.Sqlite(tmp_path_factory.mktemp("cache")),
        paper={"kind": "manual"},
        device={"kind": "worker"},
        loan=None,
    )
    estate.settings["loan"] = "retention_days = 100\n"
    return estate


@pytest.fixture(scope="package")
def server(estate, start_run_server):
    with start_run_server(estate.policy, **PATIENT) as server:
        yield server


@pytest.fixture
def app(estate, admin):
    return Application(estate, admin)


@pytest.fixture
def opened(tmp_path):
    """The connector with these options."""
    return lambda options: open_connector(ConnectorSpec(**options), tmp_path)


@pytest.fixture
def cleared(opened):
    """Clear these locators through a connector with these options, and give the reports."""

    def run(options, *locators):
        tasks = [Task(copy_id=f"c{n}", locator=locator) for n, locator in enumerate(locators)]
        return clear(opened(options), tasks)

    return run
