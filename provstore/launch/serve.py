"""The API process: from a free port to a clean stop."""

import asyncio
import gc
import signal
import socket
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import uvicorn
import uvloop

from provstore.launch.database import running_neo4j
from provstore.launch.folder import make_private
from provstore.launch.listener import advertise, exposure_warnings, listen, url_of
from provstore.launch.logs import log_as_json
from provstore.launch.protocol import BoundedProtocol
from provstore.model.policy import Policy
from provstore.server.api.app import create_app
from provstore.server.service import policies
from provstore.server.store import Hooks, open_store
from provstore.settings import Settings

# Longer than clients and load balancers keep a connection, so that they close it first.
KEEP_ALIVE_SECONDS = 3600
DRAIN_SECONDS = 10


class Started(NamedTuple):
    url: str
    warnings: list[str]


def serve(
    settings: Settings,
    on_start: Callable[[Started], None],
    advertise_in: Sequence[Path] = (),
    vet_policy: Callable[[Policy], None] = lambda _: None,
) -> None:
    """Run until a signal says stop. The address goes in the data folder and `advertise_in`."""
    log_as_json(settings.log_level)
    for number in _stop_signals():
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        listener = stack.enter_context(listen(settings))
        policies.load(settings)  # a mistake in it should not cost the wait for Neo4j
        make_private(settings.data_dir)
        broken = threading.Event()
        if settings.neo4j_uri is None:
            settings = settings.with_neo4j(*stack.enter_context(running_neo4j(settings, broken)))
        hooks = Hooks(vet_policy=vet_policy, on_breakdown=broken.set)
        stack.callback(_ignore_stop_signals)
        with suppress(asyncio.CancelledError):
            uvloop.run(
                _run(settings, hooks, listener, on_start, [settings.data_dir, *advertise_in])
            )


async def _run(
    settings: Settings,
    hooks: Hooks,
    listener: socket.socket,
    on_start: Callable[[Started], None],
    address_folders: list[Path],
) -> None:
    url = url_of(listener, settings)
    _on_stop_signal(_current_task().cancel)
    hooks = hooks._replace(on_new_policy=lambda store: setattr(app.state, "store", store))
    async with open_store(settings, hooks) as store, asyncio.TaskGroup() as tasks:
        server = _Server(_config(app := create_app(store), settings))
        collector = tasks.create_task(_collect_garbage(lambda: app.state.metrics.open_requests))
        _on_stop_signal(lambda: server.handle_exit(signal.SIGINT, None))
        advert = tasks.create_task(advertise(url, settings, address_folders))
        await asyncio.sleep(0)  # the address is on disk before anyone is told to use it
        on_start(Started(url, [*store.warnings, *exposure_warnings(listener, settings)]))
        await server.serve([listener])
        advert.cancel()
        collector.cancel()


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """uvicorn would raise the signal again when done, in the middle of our own stop."""
        yield


def _config(app: Callable[..., object], settings: Settings) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        http=BoundedProtocol,
        ws="none",
        log_config=None,
        access_log=False,  # URLs hold ids
        server_header=False,
        proxy_headers=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=DRAIN_SECONDS,
        ssl_certfile=settings.tls_certificate,
        ssl_keyfile=settings.tls_key,
    )


async def _collect_garbage(open_requests: Callable[[], int]) -> None:
    """Seldom while busy, or a large batch would set off collections over every imported module.

    Then once when idle: the driver leaves each statement's parameters in a reference cycle.
    """
    gc.freeze()
    gc.set_threshold(50_000, 10, 10)
    while True:
        await asyncio.sleep(1)
        if any(gc.get_count()[1:]) and not open_requests():
            gc.collect()


def _current_task() -> asyncio.Task[object]:
    task = asyncio.current_task()
    assert task is not None
    return task


def _stop_signals() -> list[signal.Signals]:
    under_nohup = signal.getsignal(signal.SIGHUP) is signal.SIG_IGN
    return [signal.SIGINT, signal.SIGTERM, *([] if under_nohup else [signal.SIGHUP])]


def _on_stop_signal(action: Callable[[], object]) -> None:
    for number in _stop_signals():
        asyncio.get_running_loop().add_signal_handler(number, action)


def _ignore_stop_signals() -> None:
    for number in _stop_signals():
        signal.signal(number, signal.SIG_IGN)
