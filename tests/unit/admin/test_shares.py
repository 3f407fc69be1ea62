import asyncio
import random
from collections import Counter

from provstore.server.graph.shares import Owner, Shares

ANN, BOB, STRANGER = Owner("shop", "ann"), Owner("shop", "bob"), Owner("bank", "eve")


def take_all(shares, owner):
    return sum(shares.take(owner) for _ in range(1_000))


def test_a_caller_alone_gets_most_places_and_leaves_some():
    shares = Shares(128, 3 / 4)
    assert [take_all(shares, owner) for owner in (ANN, BOB, STRANGER)] == [72, 18, 22]


def test_however_many_callers_a_tenant_has_it_leaves_room_for_another():
    shares = Shares(128, 3 / 4)
    assert sum(take_all(shares, Owner("shop", str(number))) for number in range(200)) == 96
    assert take_all(shares, STRANGER) == 18


def test_no_place_is_lost_or_given_twice_when_those_who_wait_give_up():
    shares, chance, inside, peaks = Shares(16, 3 / 4), random.Random(3), Counter(), Counter()

    async def visit(owner):
        if not shares.take(owner):
            await shares.wait_and_take(owner)
        inside[owner] += 1
        peaks[owner] = max(peaks[owner], inside[owner])
        try:
            await asyncio.sleep(0)
        finally:
            inside[owner] -= 1
            shares.give_back(owner)

    async def crowd():
        visits = [asyncio.create_task(visit(chance.choice([ANN, BOB]))) for _ in range(600)]
        for impatient in visits[::7]:
            await asyncio.sleep(0)
            impatient.cancel()
            chance.choice(visits).cancel()
        await asyncio.wait(visits)
        return Counter(each.cancelled() or each.exception() for each in visits)

    assert asyncio.run(crowd()).keys() == {True, None}
    assert max(peaks.values()) <= 9
    assert take_all(shares, ANN) == 9
