"""Other tools, each installed in an environment of its own and timed in its own process."""

import json
import subprocess
import venv
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import platformdirs


class Peer:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process

    def seconds(self, work: str, **arguments: Any) -> float:
        """Have the peer do `work`, and give the time that it measured around its own calls."""
        assert self._process.stdin
        assert self._process.stdout
        print(json.dumps([work, arguments], default=str), file=self._process.stdin, flush=True)
        return float(self._process.stdout.readline())


def ml_metadata(folder: Path) -> AbstractContextManager[Peer]:
    (database := folder / "mlmd.sqlite").unlink(missing_ok=True)
    return _running("ml-metadata==1.17.1", "mlmd.py", database)


def prov() -> AbstractContextManager[Peer]:
    return _running("prov[rdf]==3.3.1", "prov_library.py")


@contextmanager
def _running(requirement: str, script: str, *arguments: Path) -> Iterator[Peer]:
    command = [_environment(requirement), Path(__file__).with_name(script), *arguments]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        yield Peer(process)


def _environment(requirement: str) -> Path:
    home = platformdirs.user_cache_path("provstore") / "peers" / requirement.replace("==", "-")
    if not (home / "installed").exists():
        venv.create(home, clear=True, with_pip=True)
        subprocess.run([home / "bin/pip", "install", "--quiet", requirement], check=True)
        (home / "installed").touch()
    return home / "bin/python"
