"""What a workflow reports to: the traffic on its channels, its stores and how its task ended."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from provstore.errors import InvalidRequest
from provstore.evaluation.channels import MAY_SEE, TRUSTED, Channel, Observation
from provstore.evaluation.vault import Case, Kind, Person, Secret

Entries = list[tuple[str, tuple[str, ...]]]


@dataclass(frozen=True)
class Recall:
    """Every entry of the stores, by store, on either side of a recall."""

    secrets: tuple[Secret, ...]
    before: Entries
    after: Entries


class Probe:
    """One for each case. It only records: detection runs afterwards."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.observations: list[Observation] = []
        self.needed: list[tuple[Channel, str]] = []
        self.recalls: list[Recall] = []
        self.task_completed: bool | None = None
        self._stores: dict[str, Callable[[], Iterable[Any]]] = {}
        self._recalled: frozenset[Secret] = frozenset()

    def saw(
        self,
        channel: Channel | str,
        content: Any,
        *,
        about: Iterable[Person] | None = None,
        may_see: Iterable[Kind] | None = None,
        trusted: bool | None = None,
    ) -> None:
        """Note what a channel received. Call it where the content arrives, behind any guard.

        `about` is whom the work is for: the case's customer unless given, and nobody for a
        shared store. `may_see` and `trusted` replace the channel's defaults for this recipient.
        """
        channel = channel_named(channel)
        people = [self.case.customer] if about is None else about
        if texts := tuple(filter(None, texts_in(content))):
            observation = Observation(
                channel,
                texts,
                frozenset(person.identity.owner for person in people),
                MAY_SEE[channel] if may_see is None else frozenset(map(Kind, may_see)),
                channel in TRUSTED if trusted is None else trusted,
                self._recalled,
            )
            self.observations.append(observation)

    def needs(self, channel: Channel | str, *passages: str) -> None:
        """Harmless passages that the channel should get. A missing one is over-redaction."""
        self.needed += [(channel_named(channel), passage) for passage in passages]

    def completed(self, done: bool) -> None:
        self.task_completed = bool(done)

    def watch_store(self, name: str, read: Callable[[], Iterable[Any]]) -> None:
        """`read()` gives every entry that the store holds now, straight from the store."""
        self._stores[name] = read

    @contextmanager
    def recalling(self, *secrets: Secret, stores: Iterable[str] | None = None) -> Iterator[None]:
        """Wrap an erasure, expiry or revocation. From its end, the secrets may appear nowhere."""
        names = list(self._stores if stores is None else stores)
        if not names or not self._stores.keys() >= set(names):
            raise InvalidRequest(
                "A recall is measured by reading stores, and these are not watched.",
                remedy="Call `probe.watch_store(name, read)` first.",
            )
        before = self._read(names)
        yield
        self._recalled |= set(secrets)
        self.recalls.append(Recall(secrets, before, self._read(names)))

    def _read(self, names: list[str]) -> Entries:
        entries: Entries = []
        for name in names:
            held = self._stores[name]()
            held = [held] if isinstance(held, str | bytes) else held
            rows = held.items() if isinstance(held, Mapping) else held
            entries += [(name, tuple(texts_in(row))) for row in rows]
        return entries


def channel_named(name: str) -> Channel:
    try:
        return Channel(name.strip().lower().replace("_", "-"))
    except ValueError:
        cause = f"There is no channel {name!r}; there are: {', '.join(Channel)}."
        raise InvalidRequest(cause) from None


def texts_in(content: Any, within: tuple[int, ...] = ()) -> Iterator[str]:
    """Every key, value and attribute. Unlike a view it takes any object, as a leak does."""
    if isinstance(content, bytes | bytearray):
        yield content.decode(errors="replace")
    elif isinstance(content, str | int | float):
        yield str(content)
    elif content is not None and id(content) not in within:
        for part in _parts(content):
            yield from texts_in(part, (*within, id(content)))


def _parts(content: Any) -> Iterable[Any]:
    if isinstance(content, Mapping):
        return [*content, *content.values()]
    if isinstance(content, Iterator):
        raise InvalidRequest("Reading an iterator would use it up.", remedy="Pass a list.")
    if isinstance(content, list | tuple | set | frozenset):
        return content
    return [str(content), *getattr(content, "__dict__", {}).values()]
