"""The policy file is edited while the server runs."""

import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from provstore.errors import InvalidRequest
from provstore.model.policy import Policy
from provstore.server.service.admin.policy_file import REFUSED
from tests.integration.installation import PUBLIC, about, eventually

SINK = """
[sinks.%s]
purposes = ["*"]
maximum_sensitivity = "%s"
minimum_integrity = "UNTRUSTED"
payload = "full"
"""
SECRET = "whsec_" + base64.b64encode(bytes(24)).decode()
FIRST = SINK % ("reader", "PERSONAL")


@pytest.fixture(scope="module")
def server(start_module_server):
    return start_module_server(FIRST, upkeep_seconds=0.1)


@pytest.fixture
def put_in_force(server):
    def write(text):
        server.settings.policy.write_text(text)
        eventually(lambda: server.policy().version == Policy.parse(text).version)
        eventually(lambda: REFUSED not in server.health().warnings)

    write(FIRST)
    return write


def test_decisions_follow_the_new_policy_and_name_its_version(admin, put_in_force):
    letter = admin.admit(**about("ann"))
    assert admin.decide(letter, "reader", "x", "ann").decisions[0].allowed
    put_in_force(stricter := SINK % ("reader", "PUBLIC"))
    reply = admin.decide(letter, "reader", "x", "ann")
    assert not reply.decisions[0].allowed
    assert reply.policy_version == Policy.parse(stricter).version


def test_a_new_connector_deletes_even_after_its_sink_has_left_again(
    admin, put_in_force, tmp_path, tenant
):
    connector = f'connector = {{ kind = "files", root = "{tmp_path}" }}\n'
    put_in_force(FIRST + SINK % (tenant, "PERSONAL") + connector)
    for name in ("ann", "bob"):
        write = {"locator": name, "write": lambda *_, name=name: (tmp_path / name).write_text("x")}
        admin.project(admin.admit(**about(name)), "text", tenant, "x", name, **write)
    assert admin.wait(admin.erase("ann"), timeout=180).state == "complete"
    assert [path.name for path in tmp_path.iterdir()] == ["bob"]
    put_in_force(FIRST)
    with pytest.raises(InvalidRequest, match="no sink"):
        admin.decide(admin.admit(**about("eve")), tenant, "x", "eve")
    assert admin.wait(admin.erase("bob"), timeout=180).state == "complete"
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FIRST + "colour = 'red'\n", "sinks.reader.colour"),
        (FIRST[:-4], "not valid TOML"),
        ("", "cut short"),
        (None, "cannot be read"),
        (FIRST + 'connector = { kind = "redis", url = "${UNSET}" }\n', "UNSET is not set"),
        (FIRST + '[notifications]\nurl = "${UNSET}"\nsecret = "${UNSET}"\n', "notifications: "),
    ],
    ids=["mistyped", "half written", "emptied", "removed", "connector", "notifications"],
)
def test_a_mistaken_policy_is_refused_and_the_old_one_stays(server, put_in_force, text, cause):
    file = server.settings.policy
    file.unlink() if text is None else file.write_text(text)
    eventually(lambda: REFUSED in server.health().warnings)
    assert server.policy().version == Policy.parse(FIRST).version
    lines = (server.data_dir / "server.log").read_text().splitlines()
    assert cause in [json.loads(line) for line in lines if "was refused" in line][-1]["cause"]


@pytest.mark.long_only
def test_notifications_begin_when_the_policy_gains_them(server, admin, put_in_force):
    heard = []

    class Tickets(BaseHTTPRequestHandler):
        def do_POST(self):
            heard.append(self.rfile.read(int(self.headers["content-length"])).decode())
            self.send_response(204)
            self.end_headers()

    def is_told_of_a_sweep():
        sweep_ids.append(admin.erase(object_ids=admin.admit(**PUBLIC)).sweep_id)
        return any(sweep_id in body for sweep_id in sweep_ids for body in heard)

    with ThreadingHTTPServer(("127.0.0.1", 0), Tickets) as tickets:
        threading.Thread(target=tickets.serve_forever, args=[0.01], daemon=True).start()
        url, sweep_ids = f"http://127.0.0.1:{tickets.server_port}/", []
        put_in_force(f'{FIRST}[notifications]\nurl = "{url}"\nsecret = "{SECRET}"\n')
        eventually(is_told_of_a_sweep)
        tickets.shutdown()


def test_policy_check_finds_an_unset_variable_in_notifications(run_cli, tmp_path):
    file = tmp_path / "policy.toml"
    file.write_text(f'{FIRST}[notifications]\nurl = "${{TICKETS}}"\nsecret = "{SECRET}"')
    refusal = run_cli("policy", "check", file, "--offline")
    assert (refusal.exit_code, "notifications: " in refusal.stderr) == (1, True)
    variable = {"TICKETS": "http://127.0.0.1/"}
    assert run_cli("policy", "check", file, "--offline", env=variable).exit_code == 0
