"""Work that runs beside a block of code, and has surely ended when the block has."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager

_TO_CLEAN_UP_SECONDS = 1


@asynccontextmanager
async def beside(*works: Coroutine[None, None, None]) -> AsyncIterator[None]:
    tasks = {asyncio.create_task(work) for work in works}
    try:
        yield
    finally:
        await _end(tasks)


async def _end(tasks: set[asyncio.Task[None]]) -> None:
    """The driver may swallow a cancellation that arrives with a reply, so it is repeated."""
    own_cancellation = None
    while tasks:
        for task in tasks:
            task.cancel()
        try:
            _, tasks = await asyncio.wait(tasks, timeout=_TO_CLEAN_UP_SECONDS)
        except asyncio.CancelledError as cancellation:
            own_cancellation = cancellation
    if own_cancellation:
        raise own_cancellation
