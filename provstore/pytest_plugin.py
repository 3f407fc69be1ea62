"""Fixtures for an application's tests: one real server for the run, and a tenant for each test.

pytest loads this wherever provstore is installed, so it imports nothing until a fixture is used.
"""

import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from provstore.client.sync_client import Client
    from provstore.launch.local import LocalStore


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    # pytest would recompile the whole of a plug-in's package, to explain its assertions.
    getattr(pluginmanager.rewrite_hook, "_must_rewrite", set()).discard("provstore")


@pytest.fixture(scope="session")
def provstore_settings(pytestconfig: pytest.Config) -> dict[str, Any]:
    """The arguments of `provstore.local`. Override it to name another policy than ./policy.toml."""
    policy: Path = pytestconfig.rootpath / "policy.toml"
    if not policy.is_file():
        pytest.fail(
            f"There is no {policy}. Write one with `provstore init`, or override the session "
            "fixture `provstore_settings` to return {'policy': PATH}.",
            pytrace=False,
        )
    return {"policy": policy}


@pytest.fixture(scope="session")
def provstore_server(provstore_settings: dict[str, Any]) -> Iterator["LocalStore"]:
    """A throw-away server, started when the first test needs it."""
    from provstore.launch.local import local

    usual: dict[str, Any] = {"throw_away": not provstore_settings.get("data_dir")}
    with local(**usual | provstore_settings) as server:
        yield server


@pytest.fixture
def provstore_client_for(provstore_server: "LocalStore") -> Iterator[Callable[..., "Client"]]:
    """`(name, *roles, sinks=())` gives a client for a principal in this test's own tenant."""
    tenant = f"test-{secrets.token_hex(8)}"

    def client_for(name: str, *roles: str, sinks: Iterable[str] = ()) -> "Client":
        client = provstore_server.client(name, *roles, tenant=tenant, sinks=sinks)
        return clients.enter_context(client)

    with ExitStack() as clients:
        yield client_for


@pytest.fixture
def provstore_client(
    provstore_client_for: Callable[..., "Client"], monkeypatch: pytest.MonkeyPatch
) -> "Client":
    """The admin of this test's tenant. So is any `provstore.Client()` that the test makes."""
    client = provstore_client_for("test", "admin")
    monkeypatch.setenv("PROVSTORE_URL", client.url)
    monkeypatch.setenv("PROVSTORE_TOKEN", client.token)
    return client
