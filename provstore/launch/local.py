"""`provstore.local()`: a server of one's own, for a notebook, a script or a test."""

import atexit
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from provstore.client.sync_client import Client
from provstore.errors import ProvstoreError, SetupError
from provstore.launch.fate import Fate
from provstore.launch.folder import make_private
from provstore.launch.home import Home
from provstore.launch.login import Credentials, Login
from provstore.launch.process import TetheredProcess
from provstore.model.policy import Policy
from provstore.settings import MACHINE_SETTINGS, Settings, load_settings


class LocalStore(Client):
    """A client, connected as admin, that owns its server: closing it stops the server."""

    def __init__(self, settings: Settings, fate: Fate) -> None:
        self.settings = settings
        self.data_dir = settings.data_dir
        with ExitStack() as stack:
            if fate != Fate.KEEP:
                stack.callback(shutil.rmtree, self.data_dir, ignore_errors=True)
            self.pid, url = _start_server(settings, fate, stack)
            super().__init__(url, (self.data_dir / "admin.token").read_text().strip())
            self._owned = stack.pop_all()
        self._owner = os.getpid()
        atexit.register(self.close)

    @property
    def neo4j(self) -> Credentials:
        """Where and how to reach the database with a driver or a Cypher shell."""
        settings = self.settings
        if settings.neo4j_uri is None:
            return Login.require(self.data_dir).credentials
        password = settings.neo4j_password.get_secret_value() if settings.neo4j_password else ""
        return Credentials(settings.neo4j_uri, settings.neo4j_user, password)

    def client(
        self, name: str, *roles: str, tenant: str = "default", sinks: Iterable[str] = ()
    ) -> Client:
        """A client for another principal; it is closed with the store."""
        new = self.create_token(name, list(roles), tenant=tenant, sinks=list(sinks))
        client = Client(self.url, new.token)
        self._owned.callback(client.close)
        return client

    def close(self) -> None:
        atexit.unregister(self.close)
        super().close()
        if os.getpid() == self._owner:  # a forked copy must leave the server to its owner
            self._owned.close()


def local(
    policy: str | os.PathLike[str] | None = None,
    data_dir: str | os.PathLike[str] | None = None,
    *,
    throw_away: bool = False,
    **settings: Any,
) -> LocalStore:
    """Start a server and connect to it. It ends on `close()`, or with this process.

    Without `data_dir` the store is thrown away at the end, and with it the only record of the
    copies in other stores. So a policy with a connector that the server runs needs `data_dir`, or
    `throw_away=True` to say that those copies are scratch too.

    `settings` are those of `provstore.settings.Settings`.
    Of the environment's, only those that describe this machine
    apply, so that an experiment never lands in the database that PROVSTORE_NEO4J_URI names.
    """
    defaults = {
        name: field.get_default(call_default_factory=True)
        for name, field in Settings.model_fields.items()
        if name not in MACHINE_SETTINGS
    }
    chosen = load_settings(defaults | {"port": 0, "policy": policy} | settings)
    if data_dir and throw_away:
        raise SetupError("A named data folder is never thrown away.", remedy="Give only one.")
    # An outside database keeps the record, though only its key can read that.
    is_lost = not (data_dir or (chosen.neo4j_uri and chosen.secret_key))
    fate = Fate.KEEP if data_dir else Fate.DISCARD
    if is_lost and not throw_away:
        fate = Fate.DISCARD_IF_HARMLESS
    if chosen.policy:
        fate.vet(Policy.read(chosen.policy))
    if chosen.neo4j_uri is None:
        Home(chosen)  # finds Java and downloads the jars here, where the progress bar is seen
    folder = Path(data_dir or tempfile.mkdtemp(prefix="provstore-")).expanduser().resolve()
    return LocalStore(chosen.model_copy(update={"data_dir": folder}), fate)


def _start_server(settings: Settings, fate: Fate, stack: ExitStack) -> tuple[int, str]:
    make_private(settings.data_dir)
    log_path = settings.data_dir / "server.log"
    reading, writing = os.pipe()
    command = [sys.executable, "-P", "-m", "provstore.launch.child", str(writing)]
    with os.fdopen(reading) as pipe, log_path.open("a+") as log:
        log_start = log.tell()
        with os.fdopen(writing):
            server = TetheredProcess(
                [*command, fate],
                env=settings.to_environment() | {"PYTHONPATH": os.pathsep.join(sys.path)},
                pass_fds=[writing],
                stdout=log,
                stderr=log,
            )
        stack.callback(server.stop)
        report = json.loads(pipe.readline() or "{}")
        if "problem" in report:
            raise ProvstoreError.from_problem(report["problem"])
        if "url" not in report:
            log.seek(log_start)
            raise SetupError(f"The server ended before it was ready:\n{log.read()}")
    return server.pid, report["url"]
