"""A local Neo4j's home folder, and the Java commands that work on it."""

import json
import os
import random
import re
import secrets
import shlex
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cached_property

from provstore.errors import SetupError
from provstore.launch.folder import make_private, write_private
from provstore.launch.jars import fetch_jars
from provstore.launch.java import find_java, half_the_memory
from provstore.launch.login import Credentials, Login
from provstore.launch.releases import RELEASES, bundled
from provstore.settings import Settings

OPENED_PACKAGES = ["java.nio", "java.io", "sun.nio.ch", "java.util.concurrent"]
JAVA_OPTIONS = [
    "-Dfile.encoding=UTF-8",
    "-Dio.netty.tryReflectionSetAccessible=true",
    "--enable-native-access=ALL-UNNAMED",
    "-XX:+ExitOnOutOfMemoryError",
    *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in OPENED_PACKAGES),
]
# A large transaction's memory is moved twice, not fifteen times, and the heap grows in few steps.
COLLECTOR = [
    "-XX:+UseParallelGC",
    "-XX:InitialTenuringThreshold=2",
    "-XX:MaxTenuringThreshold=2",
    "-XX:MinHeapFreeRatio=67",
    *(["-XX:+UseTransparentHugePages"] if sys.platform == "linux" else []),
]
# Java soon fills the young part of its heap, whatever its size, and the rest only when it must.
YOUNG_MEBIBYTES = 700
# Below the ports of outgoing connections, one of which could take ours during a restart.
BOLT_PORTS = range(17_000, 32_000)


class Home:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.path = settings.data_dir / "neo4j"
        self.release = RELEASES[settings.neo4j_version]
        self.java = find_java(self.release.oldest_java)
        self.jars = fetch_jars(self.release.jars, settings)

    def prepare(self) -> Credentials:
        """Write the configuration and, the first time, choose the password."""
        known = Login.read(self.settings.data_dir)
        self._check_history(known)
        password = known.password if known else secrets.token_hex(24)
        login = Login(self.release.version, _free_port(known and known.port), password)
        self._configure(login.port)
        if known is None or not (self.path / "data").exists():
            self.administer("dbms", "set-initial-password", password)
        write_private(Login.path(self.settings.data_dir), json.dumps(login._asdict()))
        return login.credentials

    @property
    def server_command(self) -> list[str]:
        places = [f"--home-dir={self.path}", f"--config-dir={self.path / 'conf'}"]
        return [*self._java_command, self.release.main_class, *places, "--console-mode"]

    @property
    def environment(self) -> dict[str, str]:
        inherited = {k: v for k, v in os.environ.items() if not re.match("PROVSTORE_|NEO4J_", k)}
        return inherited | {"NEO4J_HOME": str(self.path), "NEO4J_CONF": str(self.path / "conf")}

    def administer(self, *arguments: str) -> None:
        """Run neo4j-admin. Its arguments go in a file, where the process list cannot show them."""
        with tempfile.NamedTemporaryFile("w", dir=self.path) as file:
            quoted = (json.dumps(argument, ensure_ascii=False) for argument in arguments)
            print("org.neo4j.cli.AdminTool", *quoted, file=file, flush=True)
            command = [*self._java_command, "-XX:TieredStopAtLevel=1", f"@{file.name}"]
            done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        if done.returncode:
            output = (done.stdout + done.stderr).strip()
            raise SetupError(f"Neo4j's `{shlex.join(arguments[:2])}` failed:\n{output}")

    @property
    def _java_command(self) -> list[str]:
        extra = shlex.split(self.settings.java_options)
        chose_collector = any(re.fullmatch(r"-XX:\+Use\w+GC", option) for option in extra)
        collector = [] if chose_collector else COLLECTOR
        class_path = os.pathsep.join(f"{self.jars}/{folder}/*" for folder in ("plugins", "lib"))
        young = min(self._heap_mebibytes // 3, YOUNG_MEBIBYTES)
        heap = [f"-Xmx{self._heap_mebibytes}m", f"-XX:MaxNewSize={young}m"]
        return [self.java.program, "-cp", class_path, *heap, *JAVA_OPTIONS, *collector, *extra]

    @cached_property
    def _heap_mebibytes(self) -> int:
        if size := self.settings.neo4j_heap:
            return int(size[:-1]) * (1024 if size[-1] in "gG" else 1)
        return min(max(half_the_memory(self.java), 2048), 8192)

    def _check_history(self, known: Login | None) -> None:
        if known is None and (self.path / "data" / "databases").exists():
            raise SetupError(
                f"{Login.path(self.settings.data_dir)}, which holds Neo4j's password, is missing.",
                remedy="Put it back, or restore a backup into a new data folder.",
            )
        if known and known.version != self.release.version:
            raise SetupError(
                f"This data folder is for Neo4j {known.version}, not {self.release.version}.",
                remedy=f"Set PROVSTORE_NEO4J_VERSION={known.version}, or use another folder.",
            )

    def _configure(self, port: int) -> None:
        conf, plugins = self.path / "conf", self.path / "plugins"
        make_private(self.path)
        conf.mkdir(exist_ok=True)
        (conf / "apoc.conf").write_text(bundled("apoc.conf"))
        (conf / "neo4j.conf").write_text(self._configuration(port))
        plugins.mkdir(exist_ok=True)
        for link in plugins.iterdir():
            link.unlink()
        for jar in self.jars.glob("plugins/*.jar"):
            (plugins / jar.name).symlink_to(jar)

    def _configuration(self, port: int) -> str:
        # All transactions share 70% of the heap, and one runaway query must not take it all.
        # Neo4j's count also misses a quarter of a large commit: the trigger's copy of it.
        for_one = max(self._heap_mebibytes // 2, (self._heap_mebibytes - 512) * 2 // 3)
        lines = [
            *self.release.configuration,
            f"server.memory.pagecache.size={self.settings.neo4j_page_cache}",
            f"db.memory.transaction.max={for_one}m",
            *self.settings.neo4j_config.split(),
            f"server.bolt.listen_address=127.0.0.1:{port}",
        ]
        last_for_key = {line.partition("=")[0]: line for line in lines}
        return "\n".join(
            ["# provstore writes this file at each start.", *last_for_key.values(), ""]
        )


def _free_port(preferred: int | None) -> int:
    for port in filter(None, [preferred, *random.SystemRandom().sample(BOLT_PORTS, 100)]):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise SetupError("No port on 127.0.0.1 is free for Neo4j.")
