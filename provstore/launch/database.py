"""The private Neo4j of a data folder: started, kept running and stopped."""

import logging
import shutil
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
# With less, Neo4j would fail again while it recovers.
ROOM_MEBIBYTES = 32


@contextmanager
def stopped_neo4j(settings: Settings) -> Iterator[None]:
    """Hold a data folder, with no Neo4j running in it."""
    with claimed(settings.data_dir):
        _stop_orphans(settings)
        yield


@contextmanager
def running_neo4j(
    settings: Settings, broken: threading.Event | None = None
) -> Iterator[Credentials]:
    """Set `broken` when its database has failed though its process lives, as on a full disk."""
    with stopped_neo4j(settings):
        home = Home(settings)
        credentials = home.prepare()
        supervisor = _Supervisor(home, broken or threading.Event())
        try:
            supervisor.launch()
            supervisor.start()
            yield credentials
        finally:
            supervisor.stop()


class _Supervisor(threading.Thread):
    """Starts Neo4j again, on the same port, whenever it ends unasked or breaks."""

    def __init__(self, home: Home, broken: threading.Event) -> None:
        super().__init__(name="neo4j-supervisor", daemon=True)
        self._home, self._broken = home, broken
        self._console = home.path / "console.log"
        self._stopping = threading.Event()
        self._process: TetheredProcess | None = None

    def launch(self) -> None:
        """Start Neo4j and wait for it. Recovery takes as long as it takes, so there is no limit."""
        home = self._home
        self._broken.clear()
        with self._console.open("wb") as console:
            self._process = TetheredProcess(
                home.server_command, env=home.environment, stdout=console, stderr=console
            )
        while not self._stopping.wait(0.05) and b" Started.\n" not in self._console.read_bytes():
            if self._process.poll() is not None:
                raise self._failure()
            if self._broken.is_set():  # a full disk may have kept it from saying that it started
                return

    def run(self) -> None:
        pause, launched_at = 0.0, time.monotonic()
        while not self._stopping.wait(0.1):
            if self._is_sound():
                continue
            has_lasted = time.monotonic() - launched_at > LONGEST_PAUSE_SECONDS
            pause = 0 if has_lasted else min(pause * 4 + 0.2, LONGEST_PAUSE_SECONDS)
            try:
                self._end()
                if not self._stopping.wait(pause) and self._await_room():
                    log.warning("Neo4j has ended or broken down; restarting it")
                    self.launch()
            except (SetupError, OSError):
                log.error("Neo4j did not start; its reasons are in %s", self._console)
            launched_at = time.monotonic()

    def _is_sound(self) -> bool:
        return bool(self._process and self._process.poll() is None and not self._broken.is_set())

    def _end(self) -> None:
        """A broken Neo4j is killed. Stopping in good order, it would write its failed commit again
        behind the half that a full disk took, and could never read its transaction log after that.
        """
        if self._process:
            if self._broken.is_set():
                self._process.kill()
            self._process.stop()
            self._process = None

    def _await_room(self) -> bool:
        """False if the server is stopped meanwhile."""

        def is_full() -> bool:
            return shutil.disk_usage(self._home.path / "data").free < ROOM_MEBIBYTES * 2**20

        if is_full():
            log.error("the disk is full; Neo4j restarts when it has %d MiB free", ROOM_MEBIBYTES)
        while is_full() and not self._stopping.wait(1):
            pass
        return not self._stopping.is_set()

    def stop(self) -> None:
        self._stopping.set()
        if self.is_alive():
            self.join()
        self._end()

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
