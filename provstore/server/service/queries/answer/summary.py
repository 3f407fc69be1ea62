"""Sums up an access report's items, so that 10,000 records take as few pages as ten.

Only what is picked here can reach the answer: never an object's id, a locator or a hold's ground.
A record that also concerns someone else is counted without its supplier, its step's name or its
sensitivity, since each may be that person's.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import NamedTuple, TypeVar

from provstore.model.labels import ANY
from provstore.model.policy import Sink
from provstore.server.graph.connection import Row

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")

# With more rows than this, records are no longer told apart by their supplier or step.
MOST_ROWS = 24
YOU = "you"


class Span(NamedTuple):
    """Days, as ISO text. Some of what it sums up has no date if it `is_open`."""

    first: str | None
    last: str | None
    is_open: bool


class Likeness(NamedTuple):
    is_shared: bool
    is_made: bool
    status: str
    is_held: bool
    is_sensitive: bool
    purposes: tuple[str, ...]
    excepted: tuple[str, ...]


class Records(NamedTuple):
    like: Likeness
    size: int
    origins: list[tuple[str, int]]
    """Suppliers or steps, each with its number of records, most first."""
    stores: list[str]
    recorded: Span
    until: Span


class Party(NamedTuple):
    name: str
    operator: str | None
    region: str | None
    purposes: list[str]
    size: int
    days: Span


class Summary(NamedTuple):
    held: list[Records]
    erased: int
    stores: list[Party]
    recipients: list[Party]


def is_record(item: Row) -> bool:
    """A junction only joins a step's inputs to its outputs."""
    return item["kind"] != "junction" or bool(item["copies"] or item["recipients"])


def of(items: list[Row], suppliers: Mapping[str, str], sinks: Mapping[str, Sink]) -> Summary:
    def origin(item: Row) -> str:
        if item["kind"] != "source":
            return "" if item["concerns_others"] else item["transform"] or ""
        supplier = suppliers[item["source_principal"]]
        return "someone else" if item["concerns_others"] and supplier != YOU else supplier

    held = [item for item in items if item["status"] != "ERASED" or item["copies"] or item["held"]]
    groups = _grouped(held, lambda item: (_likeness(item), origin(item)))
    if len(groups) > MOST_ROWS:
        groups = _grouped(held, lambda item: (_likeness(item), ""))
    return Summary(
        held=[
            Records(
                like=like,
                size=len(group),
                origins=Counter(filter(None, map(origin, group))).most_common(),
                stores=sorted({copy["sink"] for item in group for copy in item["copies"]}),
                recorded=_span(item["created_at"] for item in group),
                until=_span(item["expires_at"] for item in group),
            )
            for (like, _), group in sorted(groups.items(), key=lambda entry: entry[0][0][:3])
        ],
        erased=len(items) - len(held),
        stores=_stores(held, sinks),
        recipients=_recipients(items),
    )


def _likeness(item: Row) -> Likeness:
    purposes, withdrawn = item["purposes"], item["withdrawn_purposes"]
    return Likeness(
        is_shared=item["concerns_others"],
        is_made=item["kind"] != "source",
        status=item["status"],
        is_held=item["held"],
        is_sensitive=item["sensitivity"] == "RESTRICTED" and not item["concerns_others"],
        purposes=() if ANY in withdrawn else tuple(p for p in purposes if p not in withdrawn),
        excepted=tuple(withdrawn) if ANY in purposes else (),
    )


def _stores(items: list[Row], sinks: Mapping[str, Sink]) -> list[Party]:
    copies = ((item["object_id"], copy) for item in items for copy in item["copies"])
    return [
        _party(
            name,
            *((sinks[name].operator, sinks[name].region) if name in sinks else (None, None)),
            group=group,
            times=("expires_at",),
        )
        for name, group in sorted(_grouped(copies, lambda kept: kept[1]["sink"]).items())
    ]


def _recipients(items: list[Row]) -> list[Party]:
    given = ((item["object_id"], to) for item in items for to in item["recipients"])
    groups = _grouped(given, lambda to: (to[1]["sink"], to[1]["operator"], to[1]["region"]))
    parties = (
        _party(*who, group=each, times=("first_at", "last_at")) for who, each in groups.items()
    )
    return sorted(parties, key=lambda party: (party.name, party.days.first))


def _party(
    name: str,
    operator: str | None,
    region: str | None,
    *,
    group: list[tuple[str, Row]],
    times: tuple[str, ...],
) -> Party:
    purposes = sorted({row["purpose"] for _, row in group})
    days = _span(row[time] for _, row in group for time in times)
    return Party(name, operator, region, purposes, len({id_ for id_, _ in group}), days)


def _span(times: Iterable[str | None]) -> Span:
    days = {time and time[:10] for time in times}
    known = sorted(filter(None, days))
    return Span(min(known, default=None), max(known, default=None), None in days)


def _grouped(members: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for member in members:
        groups[key(member)].append(member)
    return groups
