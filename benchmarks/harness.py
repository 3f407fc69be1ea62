"""What every benchmark uses. Each result is a ratio of two times taken in the same run.

A module of this package takes part by defining either or both of:

    run(bench) -> Iterator[Comparison]
    at_scale(bench) -> dict[str, Callable]    operations to time as the store grows tenfold

and may give sinks of its own as `policy(folder) -> str`, TOML that is added to the server's.
"""

import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeVar

import neo4j

from provstore.client.flow import Call, Flow
from provstore.client.sync_client import Client
from provstore.launch.local import LocalStore, local
from provstore.model.base import new_id
from provstore.server.graph.statements import statement
from provstore.server.keys import Keys

T = TypeVar("T")
Size = Literal["tiny", "small", "large"]


@dataclass(frozen=True)
class Comparison:
    """Our `value` over the baseline's; lower is better, and `at_most` is the target.

    `command` is the time of the same work through the command line.
    """

    work: str
    value: float
    baseline: str
    baseline_value: float
    at_most: float | None = None
    unit: Literal["s", "MB"] = "s"
    command: float | None = None

    @property
    def ratio(self) -> float:
        return self.value / self.baseline_value


class Bench:
    """One server and its Neo4j, shared by all modules. `folder` is scratch space."""

    def __init__(self, store: LocalStore, folder: Path, size: Size) -> None:
        self.store, self.folder, self._size = store, folder, size
        uri, user, password = store.neo4j
        self.driver = neo4j.GraphDatabase.driver(
            uri, auth=(user, password), notifications_min_severity="OFF"
        )

    def sized(self, tiny: T, small: T, large: T) -> T:
        return {"tiny": tiny, "small": small, "large": large}[self._size]

    @cached_property
    def _secret_key(self) -> str:
        given = self.store.settings.secret_key
        stored = self.store.data_dir / "secret.key"
        return given.get_secret_value() if given else stored.read_text().strip()

    @cached_property
    def keys(self) -> Keys:
        return Keys(self._secret_key)

    def client(self, name: str = "bench", tenant: str | None = None) -> Client:
        """An administrator, by default of a fresh tenant; `whoami().tenant` names it."""
        return self.store.client(name, "admin", tenant=tenant or new_id())

    @contextmanager
    def new_process(self, client: Client) -> Iterator[tuple[Client, Callable[[], float]]]:
        """`client` on one more API process, and that process's peak memory so far, in MB."""
        names = ("neo4j_uri", "neo4j_user", "neo4j_password")
        login: dict[str, Any] = dict(zip(names, self.store.neo4j, strict=True))
        with (
            local(self.store.settings.policy, secret_key=self._secret_key, **login) as other,
            Client(other.url, client.token) as moved,
        ):
            status = Path(f"/proc/{other.pid}/status")
            yield moved, lambda: int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0]) / 1000

    def settle(self, client: Client) -> None:
        """Wait for the tenant's sweeps, whose background work would slow what is timed next."""
        for sweep in client.sweeps(unfinished=True).sweeps:
            client.wait(sweep, timeout=600)

    def bare(self, name: str, /, **parameters: Any) -> list[neo4j.Record]:
        """One of our own statements, straight through the driver: the limit."""
        with self.driver.session(database="neo4j", fetch_size=-1) as session:
            return list(session.run(statement(name), parameters))

    def empty_round_trip(self) -> None:
        """The least that a request through the client costs: a token check and a tiny reply."""

        def flow() -> Flow[None]:
            yield Call("GET", "/v1/tokens/current")

        self.store._run(flow())

    def command(self, client: Client, *arguments: str) -> None:
        """Run `provstore ARGUMENTS` as `client`, in a process of its own."""
        login = {"PROVSTORE_URL": client.url, "PROVSTORE_TOKEN": client.token}
        done = subprocess.run(
            [sys.executable, "-m", "provstore", *arguments],
            env=os.environ | login,
            capture_output=True,
        )
        assert done.returncode == 0, done.stderr

    def medians(self, *contestants: Callable[[], object], rounds: int) -> list[float]:
        """Each one's median time. They take turns, after warming up for as many rounds again."""
        rounds = self.sized(1, rounds, rounds)
        turns = [[seconds(contestant) for contestant in contestants] for _ in range(2 * rounds)]
        return [statistics.median(times) for times in zip(*turns[rounds:], strict=True)]


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
