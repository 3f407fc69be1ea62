import asyncio
from contextlib import suppress

import pytest

from provstore.server import background


@pytest.mark.asyncio
async def test_work_that_swallows_cancellations_ends_even_inside_other_work(monkeypatch):
    monkeypatch.setattr(background, "_TO_CLEAN_UP_SECONDS", 0.01)
    started = asyncio.Event()

    async def deaf():
        started.set()
        for _ in range(5):
            with suppress(asyncio.CancelledError):
                await asyncio.Future()
        await asyncio.Future()

    async def outer():
        while True:
            async with background.beside(deaf()):
                await asyncio.Future()

    async with background.beside(outer()):
        await started.wait()
    assert asyncio.all_tasks() == {asyncio.current_task()}
