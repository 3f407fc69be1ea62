"""Following lineage that is already in memory, up or down."""

from collections.abc import Iterable, Mapping


def reachable(start: Iterable[str], onward: Mapping[str, Iterable[str]]) -> set[str]:
    """The ids in `start`, and all that they lead to. Each is visited once."""
    reached: set[str] = set()
    waiting = list(start)
    while waiting:
        if (id_ := waiting.pop()) not in reached:
            reached.add(id_)
            waiting += onward.get(id_, ())
    return reached
