"""`provstore serve` with its private Neo4j, as a user starts and stops it."""

import json
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import neo4j
import pytest

from provstore.client.address import local_server
from provstore.client.sync_client import Client
from provstore.errors import SetupError
from provstore.launch.database import running_neo4j
from provstore.launch.login import Login
from provstore.settings import Settings
from tests.integration.installation import PUBLIC, eventually


def serve(*arguments):
    """Run a `serve` that is to fail, and give its message."""
    command = [sys.executable, "-m", "provstore", "serve", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert "Traceback" not in done.stderr
    return done.stderr


def test_clients_and_commands_find_the_server_by_themselves(installation, run_cli):
    with Client() as client:
        assert (client.url, client.whoami().roles) == (installation.url, ["admin"])
    login = run_cli("neo4j", "credentials", "--json").json()
    with neo4j.GraphDatabase.driver(login["uri"], auth=(login["user"], login["password"])) as raw:
        assert raw.execute_query("MATCH (store:Store) RETURN store").records


def test_only_the_owner_can_read_the_folder_and_its_secrets(installation):
    names = [".", "neo4j", "secret.key", "admin.token", "neo4j.json", "journal.jsonl"]
    modes = [(installation.data_dir / name).stat().st_mode & 0o777 for name in names]
    assert modes == [0o700, 0o700, 0o600, 0o600, 0o600, 0o600]


def test_neo4j_has_one_port_on_loopback_and_a_password_that_nobody_sees(installation):
    (jvm,) = installation.jvms
    login = Login.require(installation.data_dir)
    listening = [c.laddr for c in jvm.net_connections() if c.status in ("LISTEN", "NONE")]
    assert [(ip.removeprefix("::ffff:"), port) for ip, port in listening] == [
        ("127.0.0.1", login.port)
    ]
    assert login.password not in str([jvm.cmdline(), jvm.environ(), installation.log.read_text()])
    with (
        neo4j.GraphDatabase.driver(login.credentials.uri, auth=("neo4j", "neo4j")) as raw,
        pytest.raises(neo4j.exceptions.AuthError),
    ):
        raw.verify_connectivity()


def test_a_second_server_on_the_folder_is_refused_and_harms_nothing(installation):
    message = serve("--data-dir", installation.data_dir, "--port", 0)
    assert f"Another provstore is using the data folder {installation.data_dir}" in message
    assert installation.is_healthy()
    assert local_server(installation.data_dir).url == installation.url


def test_a_busy_port_is_refused_before_anything_starts(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        message = serve("--data-dir", tmp_path / "data", "--port", port)
    assert f"port {port}: Address already in use" in message
    assert not (tmp_path / "data").exists()


def test_a_wrong_policy_is_refused_before_neo4j_starts(tmp_path):
    (tmp_path / "policy.toml").write_text("[sinks.judge]\ncolour = 'red'")
    message = serve("--data-dir", tmp_path, "--port", 0, "--policy", tmp_path / "policy.toml")
    assert "sinks.judge.colour" in message
    assert not (tmp_path / "neo4j").exists()


def test_a_neo4j_that_cannot_start_gives_its_reason(tmp_path):
    Login.path(tmp_path).write_text(json.dumps(Login("5.26", 0, "unused")._asdict()))
    settings = Settings(data_dir=tmp_path, neo4j_version="5.26", java_options="-XX:+NoSuchOption")
    with pytest.raises(SetupError, match="NoSuchOption"), running_neo4j(settings):
        pass


def test_a_folder_is_never_opened_by_another_release(tmp_path):
    Login.path(tmp_path).write_text(json.dumps(Login("2026.08", 0, "unused")._asdict()))
    settings = Settings(data_dir=tmp_path, neo4j_version="5.26")
    with pytest.raises(SetupError, match=r"is for Neo4j 2026\.08"), running_neo4j(settings):
        pass


def test_a_frozen_neo4j_gives_503_with_the_cause_until_it_thaws(installation):
    client, (jvm,) = installation.client(), installation.jvms
    source = client.admit(**PUBLIC).object_id
    requests = [
        ("GET", "/healthz", None),
        ("GET", f"/v1/envelopes/{source}/descendants", None),
        ("POST", "/v1/envelopes", PUBLIC),
        (
            "POST",
            "/v1/sweeps",
            {"kind": "revoke", "object_ids": [client.admit(**PUBLIC).object_id]},
        ),
        ("POST", "/v1/cypher", {"query": "RETURN 1"}),
    ]
    headers = {"Authorization": f"Bearer {client.token}"}
    with httpx.Client(base_url=client.url, headers=headers, timeout=120) as http:

        def replies():
            with ThreadPoolExecutor(len(requests)) as threads:
                return [*threads.map(lambda r: http.request(*r[:2], json=r[2]), requests)]

        jvm.suspend()
        try:
            cut_off, refused = replies(), replies()
        finally:
            jvm.resume()
        for reply in cut_off + refused:
            assert (reply.status_code, "frozen" in reply.json()["detail"]) == (503, True)
        eventually(lambda: "frozen" in installation.log.read_text() and installation.is_healthy())
        assert [reply.text for reply in replies() if not reply.is_success] == []


def test_ctrl_c_stops_everything_cleanly(installation):
    assert installation.stop(signal.SIGINT) == 0
    assert installation.jvms == []
    assert (installation.data_dir / "neo4j" / "console.log").read_text().endswith(" Stopped.\n")
    with pytest.raises(SetupError, match="No local server"):
        Client()
