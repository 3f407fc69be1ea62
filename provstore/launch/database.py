"""The private Neo4j of a data folder: started, kept running and stopped."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from provstore.errors import SetupError
from provstore.launch.folder import claimed
from provstore.launch.home import Home
from provstore.launch.login import Credentials
from provstore.launch.process import STOP_SECONDS, TetheredProcess
from provstore.settings import Settings

log = logging.getLogger(__name__)

LONGEST_PAUSE_SECONDS = 30


@contextmanager
def stopped_neo4j(settings: Settings) -> Iterator[None]:
    """Hold a data folder, with no Neo4j running in it."""
    with claimed(settings.data_dir):
        _stop_orphans(settings)
        yield


@contextmanager
def running_neo4j(settings: Settings) -> Iterator[Credentials]:
    with stopped_neo4j(settings):
        home = Home(settings)
        credentials = home.prepare()
        supervisor = _Supervisor(home)
        try:
            supervisor.launch()
            supervisor.start()
            yield credentials
        finally:
            supervisor.stop()


class _Supervisor(threading.Thread):
    """Starts Neo4j again, on the same port, whenever it ends unasked."""

    def __init__(self, home: Home) -> None:
        super().__init__(name="neo4j-supervisor", daemon=True)
        self._home = home
        self._console = home.path / "console.log"
        self._stopping = threading.Event()
        self._process: TetheredProcess | None = None

    def launch(self) -> None:
        """Start Neo4j and wait for it. Recovery takes as long as it takes, so there is no limit."""
        home = self._home
        with self._console.open("wb") as console:
            self._process = TetheredProcess(
                home.server_command, env=home.environment, stdout=console, stderr=console
            )
        while not self._stopping.wait(0.05) and b" Started.\n" not in self._console.read_bytes():
            if self._process.poll() is not None:
                raise self._failure()

    def run(self) -> None:
        pause = 0.2
        while not self._stopping.wait(pause):
            if self._process and self._process.poll() is not None:
                log.warning("Neo4j ended with status %s; restarting it", self._process.returncode)
                self._process.stop()
                try:
                    self.launch()
                    pause = 0.2
                except SetupError:
                    log.error("Neo4j did not start; its reasons are in %s", self._console)
                    pause = min(pause * 4, LONGEST_PAUSE_SECONDS)

    def stop(self) -> None:
        self._stopping.set()
        if self.is_alive():
            self.join()
        if self._process:
            self._process.stop()

    def _failure(self) -> SetupError:
        lines = self._console.read_text(errors="replace").splitlines()
        causes = [line for line in lines if line.strip() and not line.startswith("\t")]
        return SetupError(
            "Neo4j did not start:\n  " + "\n  ".join(causes[-5:]) + "\n",
            remedy=f"All of its output is in {self._console}.",
        )


def neo4j_processes(settings: Settings) -> list[psutil.Process]:
    """Found by their arguments: a remembered process id may be someone else's by now."""
    mark = f"--home-dir={settings.data_dir / 'neo4j'}"
    return [
        each for each in psutil.process_iter(["cmdline"]) if mark in (each.info["cmdline"] or [])
    ]


def _stop_orphans(settings: Settings) -> None:
    """A killed server's Neo4j may still be stopping, or may have lost its tether as well."""
    for end in (psutil.Process.terminate, psutil.Process.kill):
        for orphan in neo4j_processes(settings):
            with suppress(psutil.NoSuchProcess):
                end(orphan)
        deadline = time.monotonic() + STOP_SECONDS
        while neo4j_processes(settings) and time.monotonic() < deadline:
            time.sleep(0.1)
