"""Finds objects. Each term has an index, and a search reads a bounded part of it."""

from dataclasses import asdict, dataclass, replace
from datetime import date, timedelta

from provstore.model.access import Caller, Role
from provstore.server.service.browsing.found import Found
from provstore.server.service.envelopes import lineage
from provstore.server.state import Store

# For each row that is wanted, how many entries of an index are tried against the other terms.
_EXAMINED = 10


@dataclass(frozen=True)
class Terms:
    """An object must meet all that are given. A text is the start of its id, run, step or agent."""

    start: str | None = None
    run: str | None = None
    step: str | None = None
    agent: str | None = None
    since: date | None = None
    until: date | None = None

    @property
    def indexes(self) -> list[str]:
        """Those that can find its objects, the likeliest to find few first."""
        by_name = [name for name in ("start", "run", "step", "agent") if getattr(self, name)]
        return by_name + ["dates"] * bool(self.since or self.until or not by_name)


async def search(store: Store, caller: Caller, terms: Terms, limit: int) -> Found:
    """Newest first. An index that has too many entries is passed over for the next."""
    caller.require(Role.PRIVACY)
    if terms.agent:
        # A supplier who is also a subject is stored under their pseudonym.
        pseudonym = store.keys.pseudonym(caller.tenant, terms.agent)
        if await store.graph.run(
            "sweeps/is_subject", tenant=caller.tenant, subject_ids=[pseudonym]
        ):
            terms = replace(terms, agent=pseudonym)
    for index in terms.indexes:
        found = await _read(store, caller, index, terms, limit)
        if not found.is_cut:
            break
    return found


async def made_from(store: Store, caller: Caller, object_id: str, limit: int) -> Found:
    caller.require(*lineage.READERS)
    return await _read(store, caller, "child", Terms(), limit, object_id=object_id)


async def used_for(store: Store, caller: Caller, object_id: str, limit: int) -> Found:
    caller.require(*lineage.READERS)
    return await _read(store, caller, "parent", Terms(), limit, object_id=object_id)


async def about(store: Store, caller: Caller, pseudonyms: list[str], limit: int) -> Found:
    caller.require(Role.PRIVACY)
    return await _read(store, caller, "person", Terms(), limit, subject_ids=pseudonyms)


async def _read(
    store: Store, caller: Caller, index: str, terms: Terms, limit: int, **named: object
) -> Found:
    last_day = terms.until and min(terms.until, date.max - timedelta(1))
    parameters = asdict(terms) | {
        "since": terms.since and str(terms.since),
        "until": None,
        "before": last_day and str(last_day + timedelta(1)),
        "limit": limit + 1,
        "examined": (examined := _EXAMINED * limit),
    }
    (row,) = await store.graph.run(
        f"reports/search/by_{index}", tenant=caller.tenant, **parameters, **named
    )
    found = Found.first(limit, row["objects"])
    return found._replace(is_cut=found.is_cut or row["examined"] == examined)
