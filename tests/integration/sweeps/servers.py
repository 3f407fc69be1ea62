"""Stores as child processes, from the programs on PATH."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg
import pymysql
import redis
import urllib3

from tests.integration.installation import eventually


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def _serving(command, connect, refusal, stop=signal.SIGINT, **options):
    def answers():
        assert process.poll() is None, f"{command[0]} ended"
        try:
            return connect()
        except refusal:
            return False

    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **quiet, **options) as process:
        try:
            eventually(answers)
            yield
        finally:
            process.send_signal(stop)


@contextmanager
def running_postgres(port=None):
    port = port or free_port()
    url = f"postgresql://postgres@127.0.0.1:{port}/postgres"
    programs = Path(shutil.which("initdb")).resolve().parent
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        create = [programs / "initdb", "-D", "data", "-U", "postgres", "-A", "trust", "-N"]
        subprocess.run([*create, "-E", "UTF8"], check=True, capture_output=True, **options)
        serve = [programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        with _serving(
            serve, lambda: psycopg.connect(url).close() or True, psycopg.OperationalError, **options
        ):
            yield url


@contextmanager
def running_redis(folder, port, *more):
    """It keeps its keys in `folder`, so they are back when it is started again."""
    serve = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--appendonly", "yes"]
    with (
        redis.Redis("127.0.0.1", port) as client,
        _serving([*serve, *more], client.ping, redis.ConnectionError, cwd=folder),
    ):
        yield f"redis://127.0.0.1:{port}/0"


@contextmanager
def running_redis_cluster(folder):
    """Two nodes, each with half of the keys."""
    with ExitStack() as stack:
        nodes = []
        for first, last in [(0, 8_191), (8_192, 16_383)]:
            port, bus = free_port(), free_port()
            (home := folder / str(port)).mkdir()
            clustered = ["--cluster-enabled", "yes", "--cluster-port", str(bus)]
            url = stack.enter_context(running_redis(home, port, *clustered))
            nodes.append(stack.enter_context(redis.Redis.from_url(url)))
            nodes[-1].execute_command("CLUSTER", "ADDSLOTSRANGE", first, last)
            nodes[0].execute_command("CLUSTER", "MEET", "127.0.0.1", port, bus)
        eventually(lambda: all(node.cluster("INFO")["cluster_state"] == "ok" for node in nodes))
        yield url


@contextmanager
def running_mysql():
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        program = [Path(shutil.which("mysqld")).resolve(), "--no-defaults", f"--datadir={folder}"]
        program += ["--user=root"] if os.geteuid() == 0 else []
        program += ["--innodb-flush-method=nosync", "--innodb-doublewrite=OFF", "--skip-log-bin"]
        program += ["--innodb-redo-log-capacity=8M", "--performance-schema=OFF"]
        subprocess.run([*program, "--initialize-insecure"], check=True, capture_output=True)
        listen = ["--bind-address=127.0.0.1", f"--port={port}", "--socket=socket", "--mysqlx=OFF"]
        with _serving(
            [*program, *listen],
            lambda: pymysql.connect(host="127.0.0.1", port=port, user="root").close() or True,
            pymysql.OperationalError,
            stop=signal.SIGKILL,
        ):
            yield port


@contextmanager
def running_chroma(folder):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    serve = [Path(sys.executable).with_name("chroma"), "run", "--path", folder]
    with _serving(
        [*serve, "--host", "127.0.0.1", "--port", str(port)],
        lambda: urllib3.request("GET", f"{url}/api/v2/heartbeat", retries=False).status == 200,
        urllib3.exceptions.HTTPError,
        stop=signal.SIGKILL,  # older releases ignore SIGINT in a background job
    ):
        yield url
