import asyncio
import socket
from contextlib import ExitStack
from pathlib import Path

import pytest

from provstore.client.sync_client import Client
from provstore.errors import SetupError
from provstore.launch.listener import advertise
from provstore.settings import Settings


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Listens and leaves notices, as `provstore serve` does. Gives the address and the socket."""
    monkeypatch.setattr("platformdirs.user_state_path", lambda _: tmp_path / "state")

    def start(name):
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        url, folder = f"http://127.0.0.1:{listener.getsockname()[1]}", tmp_path / name
        folder.mkdir(exist_ok=True)
        (folder / "admin.token").write_text(f"token-of-{name}")
        notice = advertise(url, Settings(data_dir=folder), [folder, tmp_path / "state"])
        runner.get_loop().create_task(notice)
        runner.run(asyncio.sleep(0))
        return url, listener

    with asyncio.Runner() as runner, ExitStack() as stack:
        yield start


@pytest.mark.parametrize(
    "command",
    [("erase", "customer-1", "--yes"), ("restore", Path(__file__), "--replace"), ("doctor",)],
    ids=lambda command: command[0],
)
def test_no_command_chooses_between_two_stores(serve, run_cli, tmp_path, command):
    (real, _), (scratch, _) = serve("real"), serve("scratch")
    result = run_cli(*command)
    assert result.exit_code == 2
    assert all(word in result.stderr for word in (real, scratch, str(tmp_path / "real")))


def test_a_client_takes_the_one_that_is_named(serve, tmp_path, monkeypatch):
    (real, _), _ = serve("real"), serve("scratch")
    with pytest.raises(SetupError, match="PROVSTORE_DATA_DIR"):
        Client()
    monkeypatch.setenv("PROVSTORE_DATA_DIR", str(tmp_path / "real"))
    assert (Client().url, Client().token) == (real, "token-of-real")


def test_a_killed_server_is_no_rival(serve):
    (real, _), (_, killed) = serve("real"), serve("scratch")
    killed.close()
    assert Client().url == real


def test_any_server_of_one_store_will_do(serve):
    addresses = [serve("real")[0], serve("real")[0]]
    assert Client().url in addresses
