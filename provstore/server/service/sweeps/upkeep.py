"""What the server does unasked: look for and delete copies, expire data, and resume sweeps."""

import asyncio
import logging
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress

from provstore.server.service.admin import replay
from provstore.server.service.sweeps import expiry, fence, notifications
from provstore.server.service.sweeps.requests import cases
from provstore.server.service.sweeps.worker import Worker
from provstore.server.state import Store

# Tasks also fall due by the clock, and through other servers.
LOOK_SECONDS = 1.0

log = logging.getLogger(__name__)


def loops(store: Store) -> list[Coroutine[None, None, None]]:
    clearing = [_dispatch(store)] if store.connectors.sinks else []
    return [_upkeep(store), *clearing, notifications.keep_sending(store)]


async def _upkeep(store: Store) -> None:
    while True:
        with _surviving("the journal"):
            await replay.settle(store)
        await _resume(store)
        with _surviving("expiry"):
            await expiry.expire(store)
        with _surviving("settling requests"):
            await cases.settle(store)
        await asyncio.sleep(store.settings.upkeep_seconds)


async def _resume(store: Store) -> None:
    with _surviving("finding sweeps"):
        for sweep in await store.graph.run("sweeps/unfinished"):
            with _surviving("a sweep"):
                await fence.carry_on(store, **sweep)


async def _dispatch(store: Store) -> None:
    """Each sink is worked by itself, so a store that hangs holds up no other."""
    workers = {sink: Worker(store, sink) for sink in store.connectors.sinks}
    busy: dict[str, asyncio.Task[None]] = {}
    async with asyncio.TaskGroup() as group:
        while True:
            store.work_is_due.clear()
            idle = [sink for sink in workers if sink not in busy or busy[sink].done()]
            with _surviving("finding tasks"):
                for worker in workers.values():
                    await worker.note_places()
                for due in await store.graph.run("sweeps/tasks/due_tenants", sinks=idle):
                    work = _work(workers[due["sink"]], due["tenants"])
                    busy[due["sink"]] = group.create_task(work)
            with suppress(TimeoutError):
                async with asyncio.timeout(LOOK_SECONDS):
                    await store.work_is_due.wait()


async def _work(worker: Worker, tenants: list[str]) -> None:
    with _surviving("clearing a sink"):
        while tenants:
            tenants = [tenant for tenant in tenants if await worker.work(tenant)]


@contextmanager
def _surviving(job: str) -> Iterator[None]:
    """The work is durable, so the next round tries again."""
    try:
        yield
    except Exception:
        log.exception("background work failed", extra={"job": job})
