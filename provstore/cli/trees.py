"""Lineage as a tree of text, whose size follows the number of edges whatever their shape.

An object is opened once, so diamonds do not multiply. An only branch stays in its column, so a
chain does not drift to the right. What would be indented too far continues as a tree of its own.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

_DEEPEST_INDENT = 36


class Line(NamedTuple):
    branch: str
    object_id: str
    reference: str = ""


def tree(root_id: str, branches: Mapping[str, Sequence[str]], arrow: str) -> Iterator[Line]:
    """`arrow` marks a line that is the only branch of the line above it."""
    placed: dict[str, str] = {}
    roots = [root_id]
    for root in roots:
        placed.pop(root, None)
        waiting = [("", "", root)]
        while waiting:
            branch, indent, object_id = waiting.pop()
            below = branches.get(object_id, ())
            if object_id in placed:
                yield Line(branch, object_id, placed[object_id])
            elif len(indent) >= _DEEPEST_INDENT and below:
                roots.append(object_id)
                yield Line(branch, object_id, placed.setdefault(object_id, "see below"))
            else:
                placed[object_id] = "see above"
                waiting += reversed(_branches(indent, below, arrow))
                yield Line(branch, object_id)


def _branches(indent: str, ids: Sequence[str], arrow: str) -> list[tuple[str, str, str]]:
    if len(ids) <= 1:
        return [(f"{indent}{arrow} ", indent, id_) for id_ in ids]
    others = [(f"{indent}├─ ", f"{indent}│  ", id_) for id_ in ids[:-1]]
    return [*others, (f"{indent}└─ ", f"{indent}   ", ids[-1])]
