"""`provstore.local()`, and API processes on a database that they did not start."""

import datetime
import ipaddress
import json
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

import provstore
from provstore.client.address import local_server
from provstore.errors import Forbidden, SetupError, Unavailable
from tests.integration.installation import POLICY, PUBLIC, eventually, has_ended

NOTEBOOK = """
import json, sys, provstore
store = provstore.local()
store.admit(sensitivity="PUBLIC", purposes=["*"], allowed_sinks=["*"])
print(json.dumps([str(store.data_dir), store.neo4j.uri]), flush=True)
sys.stdin.read()
"""


@pytest.mark.long_only
def test_a_throw_away_store_is_its_own_and_never_outlives_its_parent(neo4j_server, monkeypatch):
    for name, value in neo4j_server.environment.items():
        monkeypatch.setenv(name, value)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", NOTEBOOK], **pipes) as notebook:
        data_dir, uri = json.loads(notebook.stdout.readline())
        family = psutil.Process(notebook.pid).children(recursive=True)
        assert "java" in [process.name() for process in family]
        notebook.kill()
    eventually(lambda: all(map(has_ended, family)))
    assert uri != neo4j_server.credentials.uri
    assert not Path(data_dir).exists()


def test_closing_stops_the_server_and_keeps_a_named_folder(neo4j_server, tmp_path, tenant):
    with provstore.local(data_dir=tmp_path, **neo4j_server.settings) as store:
        process = psutil.Process(store.pid)
        reviewer = store.client("reviewer", "verifier", tenant=tenant)
        assert (reviewer.whoami().name, reviewer.whoami().tenant) == ("reviewer", tenant)
        with pytest.raises(Forbidden):
            reviewer.admit(**PUBLIC)
    assert has_ended(process)
    assert (tmp_path / "admin.token").exists()
    assert local_server(tmp_path) is None


def test_the_servers_error_is_raised_in_the_parent(server, start_server):
    with pytest.raises(SetupError, match="another secret key"):
        start_server(secret_key="not the key of this database, but long enough")


def test_the_only_record_of_lasting_copies_is_not_thrown_away_unasked(tmp_path):
    (tmp_path / "policy.toml").write_text(POLICY % tmp_path)
    with pytest.raises(SetupError, match=r"written to: archive\. .*throw_away=True"):
        provstore.local(tmp_path / "policy.toml")


@pytest.mark.long_only
def test_nor_does_such_a_store_take_up_a_connector_later(tmp_path):
    (policy := tmp_path / "policy.toml").touch()
    with provstore.local(policy) as store:
        policy.write_text(POLICY % tmp_path)
        eventually(lambda: "throw_away=True" in (store.data_dir / "server.log").read_text())
        assert store.policy().policy.sinks == {}


def test_an_unknown_setting_is_named():
    with pytest.raises(SetupError, match="PROVSTORE_PROT: there is no such setting"):
        provstore.local(prot=8700)


def test_with_a_certificate_the_api_speaks_https(start_server, tmp_path, monkeypatch):
    pem = tmp_path / "server.pem"
    pem.write_bytes(self_signed_pem())
    store = start_server(tls_certificate=pem)
    assert store.url.startswith("https://")
    with pytest.raises(Unavailable, match="SSLError"):
        store.health()
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    with provstore.Client(store.url, store.token) as trusting:
        assert trusting.health().status == "ok"


def test_a_certificate_that_is_none_is_refused(start_server, tmp_path):
    (tmp_path / "server.pem").write_text("not PEM")
    with pytest.raises(SetupError, match="TLS certificate"):
        start_server(tls_certificate=tmp_path / "server.pem")


def self_signed_pem():
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=test")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(loopback, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    return certificate.public_bytes(pem) + key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
