"""The compose file, as far as it can be checked without a Docker engine."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from provstore.launch.releases import RELEASES, bundled
from provstore.settings import Settings, variable

ROOT = Path(__file__).parents[3]


def compose_config(**environment):
    program = shutil.which("docker-compose") or pytest.skip("docker-compose is not installed")
    command = [program, "--env-file", "/dev/null", "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services():
    return json.loads(compose_config(PROVSTORE_NEO4J_PASSWORD="chosen-by-me").stdout)["services"]


def test_there_is_no_default_password():
    refusal = compose_config()
    assert refusal.returncode != 0
    assert "PROVSTORE_NEO4J_PASSWORD" in refusal.stderr


def test_ports_are_published_on_loopback_only(services):
    hosts = {port["host_ip"] for service in services.values() for port in service["ports"]}
    assert hosts == {"127.0.0.1"}


def test_the_api_is_given_real_settings(services):
    assert services["provstore"]["environment"].keys() <= set(map(variable, Settings.model_fields))


def test_neo4j_is_the_release_and_has_the_settings_that_the_tests_run(services):
    release, container = RELEASES["5.26"], services["neo4j"]
    version = container["image"].removeprefix("neo4j:").removesuffix("-community")
    assert f"org.neo4j:neo4j:{version}" in [jar.coordinates for jar in release.jars]
    settings = {
        f"{name.removeprefix('NEO4J_').replace('_', '.').replace('..', '_')}={value}"
        for name, value in container["environment"].items()
        if name not in ("NEO4J_AUTH", "NEO4J_PLUGINS") and "_memory_" not in name
    }
    assert settings <= {*release.configuration, *bundled("apoc.conf").split()}


@pytest.mark.parametrize(("heap", "limit"), [("", "1024m"), ("6G", "3072m"), ("512m", "256m")])
def test_a_transaction_may_take_half_of_whatever_heap_is_chosen(heap, limit):
    config = compose_config(PROVSTORE_NEO4J_PASSWORD="chosen-by-me", PROVSTORE_NEO4J_HEAP=heap)
    container = json.loads(config.stdout)["services"]["neo4j"]
    script = container["command"][0].replace("$$", "$")
    script = script.replace("/startup/docker-entrypoint.sh neo4j", "env")
    shell = container["entrypoint"][-2:]
    environment = container["environment"] | {"PATH": os.environ["PATH"]}
    printed = subprocess.check_output([*shell, script], env=environment, text=True)
    assert f"NEO4J_db_memory_transaction_max={limit}" in printed.split()
