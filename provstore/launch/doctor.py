"""Checks of a machine and its server. They change nothing, and one that fails stops no other."""

import asyncio
import os
import shutil
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from typing import Any, Literal, NamedTuple, TypeAlias

from provstore.client.address import local_server
from provstore.client.sync_client import Client
from provstore.errors import ProvstoreError, Unavailable
from provstore.launch.jars import cache_folder, missing_jars
from provstore.launch.java import find_java
from provstore.launch.listener import listen
from provstore.launch.releases import RELEASES
from provstore.model.access import Role
from provstore.recall.connector import checked_policy
from provstore.server.graph import schema
from provstore.server.graph.connection import Graph
from provstore.server.service.admin import policy_file
from provstore.settings import PREFIX, Settings, variable

State: TypeAlias = Literal["ok", "warning", "fault"]
Results: TypeAlias = Iterator[tuple[State, str]]

LOW_DISK_BYTES = 2**30
PRIVATE = ["secret.key", "admin.token", "neo4j.json", "neo4j"]


class Finding(NamedTuple):
    check: str
    state: State
    detail: str


def examine(settings: Settings) -> Iterator[Finding]:
    checks: dict[str, Callable[[Settings], Results]] = {"settings": _variables}
    if settings.url is None:
        checks |= {"policy": _policy, "data folder": _data_folder}
        checks |= (
            {"neo4j": _outside_neo4j} if settings.neo4j_uri else {"java": _java, "jars": _jars}
        )
    for name, check in (checks | {"server": _server}).items():
        try:
            yield from (Finding(name, *result) for result in check(settings))
        except (ProvstoreError, OSError) as error:
            yield Finding(name, "fault", " ".join(str(error).split()))


def _variables(_: Settings) -> Results:
    known = [name.upper() for name in Settings.model_fields]
    given = [name.removeprefix(PREFIX) for name in os.environ if name.startswith(PREFIX)]
    for name in sorted(set(given).difference(known)):
        for meant in get_close_matches(name, known, n=1, cutoff=0.8):
            yield "warning", f"{variable(name)} is no setting. Is {variable(meant)} meant?"
    yield "ok", "Every value is valid."


def _policy(settings: Settings) -> Results:
    if settings.policy is None:
        return
    policy = checked_policy(settings.policy)
    yield "ok", f"{settings.policy} is valid, at version {policy.version}."


def _data_folder(settings: Settings) -> Results:
    folder = settings.data_dir
    if not folder.exists():
        yield "ok", f"{folder} will be made at the first start."
        return
    for path in [settings.journal_path, *(folder / name for name in PRIVATE)]:
        if path.exists() and path.stat().st_mode & 0o077:
            yield "fault", f"Other users can open {path}. Run `chmod go-rwx` on it."
    free = shutil.disk_usage(folder).free
    yield "ok" if free > LOW_DISK_BYTES else "warning", f"{folder} has {free / 2**30:.1f} GiB free."


def _java(settings: Settings) -> Results:
    java = find_java(RELEASES[settings.neo4j_version].oldest_java)
    yield "ok", f"{java.program} is Java {java.version}."


def _jars(settings: Settings) -> Results:
    jars = RELEASES[settings.neo4j_version].jars
    folder = cache_folder(jars, settings)
    if missing := missing_jars(jars, folder):
        yield "warning", f"{len(missing)} of {len(jars)} will be downloaded at the next start."
    else:
        yield "ok", f"All {len(jars)} in {folder} match their checksums."


def _outside_neo4j(settings: Settings) -> Results:
    async def is_empty() -> bool:
        graph = Graph(settings)
        try:
            return await schema.is_empty(graph)
        finally:
            await graph.close()

    try:
        content = "no store yet" if asyncio.run(is_empty()) else "a store"
    except Unavailable as error:
        yield "fault", f"{error.detail} Check PROVSTORE_NEO4J_URI, and that Neo4j is running."
    else:
        yield "ok", f"It answers, and holds {content}."


def _server(settings: Settings) -> Results:
    server = None if settings.url else local_server(settings.data_dir)
    if not (settings.url or server):
        listen(settings).close()
        yield "warning", f"None is running; `provstore serve` can use port {settings.port}."
        return
    url, token = settings.url, settings.token and settings.token.get_secret_value()
    if server:
        url, token = server.url, token or (server.data_dir / "admin.token").read_text()
    with Client(url, token or None, timeout=30, retries=0) as client:
        health = client.health()
        yield "ok", f"{client.url} runs provstore {health.version}, and its Neo4j answers."
        if health.trigger:
            yield "ok", "The commit trigger is active."
        for warning in health.warnings:
            yield "fault" if warning == policy_file.REFUSED else "warning", warning
        caller = client.whoami()
        yield "ok", f"The token is {caller.name}'s, with the roles {', '.join(caller.roles)}."
        if caller.has(Role.PRIVACY):
            yield from _deadlines(client)
            yield from _alarms(client)


def _deadlines(client: Client) -> Results:
    overdue = client.query("requests-due", within_days=-1)
    for name, deadline in {_name(row): row["deadline"] for row in overdue.records}.items():
        yield "fault", f"{name} was due on {deadline} and is unfinished."
    if overdue.truncated:
        yield "fault", "More requests are overdue. Run `provstore query requests-due`."


def _name(due: dict[str, Any]) -> str:
    return f"Request {due['reference']}" if due["reference"] else f"Sweep {due['sweep_id']}"


def _alarms(client: Client) -> Results:
    for spot in client.query("blind-spots").records:
        if spot["blind_spot"].startswith("copies "):
            count = f"{spot['copies']} {spot['blind_spot']}"
            yield "fault", f"{spot['sink']} has {count}. Run `provstore connectors check`."
