import asyncio

from provstore.errors import Unavailable
from provstore.server.graph.turns import SILENCE_SECONDS, Turns, Wait


def test_silence_cuts_a_new_statement_soon_and_one_that_has_run_long_much_later(monkeypatch):
    clock = {"now": 1_000.0}
    monkeypatch.setattr("provstore.server.graph.turns.monotonic", lambda: clock["now"])

    async def cut_after(turns, age):
        try:
            async with Wait(turns, clock["now"] - age):
                await asyncio.Future()
        except Unavailable:
            return turns.silent_seconds - SILENCE_SECONDS

    async def freeze():
        turns = Turns()
        statements = [asyncio.create_task(cut_after(turns, age)) for age in (0, 20, 900)]
        for _ in range(100):
            for _ in range(5):
                await asyncio.sleep(0)
            clock["now"] += 1
            turns.note_silence(1)
        return [each.result() for each in statements]

    assert asyncio.run(freeze()) == [0, 20, 60]
