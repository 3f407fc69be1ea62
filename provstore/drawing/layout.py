"""Places boxes in rows, sources at the top, and routes the arrows between them."""

from collections import defaultdict
from dataclasses import dataclass

from fast_sugiyama import from_edges

WIDTH, HEIGHT = 216, 66
_COLUMN, _ROW, _MARGIN = WIDTH + 22, HEIGHT + 42, 16

Point = tuple[int, int]


@dataclass(frozen=True)
class Layout:
    corners: list[Point]
    paths: dict[tuple[int, int], str]
    width: int
    height: int


def arrange(boxes: int, arrows: list[tuple[int, int]]) -> Layout:
    """The arrows must join all the boxes."""
    places, steps = _in_rows(boxes, arrows)
    left, top = min(x for x, _ in places.values()), max(y for _, y in places.values())
    corners = {
        box: (_MARGIN + round(x - left), _MARGIN + round((top - y) / _COLUMN) * _ROW)
        for box, (x, y) in places.items()
    }
    return Layout(
        corners=[corners[box] for box in range(boxes)],
        paths={(r[0], r[-1]): _path([corners[box] for box in r]) for r in _routes(boxes, steps)},
        width=max(x for x, _ in corners.values()) + WIDTH + _MARGIN,
        height=max(y for _, y in corners.values()) + HEIGHT + _MARGIN,
    )


def _in_rows(
    boxes: int, arrows: list[tuple[int, int]]
) -> tuple[dict[int, tuple[float, float]], list[tuple[int, int]]]:
    """A long arrow comes back in steps, through extra points that keep a lane free for it."""
    if not arrows:
        return {0: (0, 0)}, []
    ((places, _, _, steps),) = from_edges(arrows, vertex_spacing=_COLUMN, dummy_vertices=True)
    return (
        {int(box): place for box, place in places},
        sorted((int(start), int(end)) for start, end in steps or arrows),
    )


def _routes(boxes: int, steps: list[tuple[int, int]]) -> list[list[int]]:
    onward = defaultdict(list)
    for start, end in steps:
        onward[start].append(end)
    routes = [[start, end] for start, end in steps if start < boxes]
    for route in routes:
        while route[-1] >= boxes:
            route += onward[route[-1]]
    return sorted(routes, key=lambda route: (route[0], route[-1]))


def _path(corners: list[Point]) -> str:
    """Arrows bend only in the gaps between rows, so they never cross a box."""
    (x, y), *rest = [(x + WIDTH // 2, y) for x, y in corners]
    path = f"M{x} {y + HEIGHT}"
    for index, (next_x, next_y) in enumerate(rest, 1):
        middle = (y + HEIGHT + next_y) // 2
        path += f"C{x} {middle + 4} {next_x} {middle - 10} {next_x} {next_y - 7}"
        path += f"V{next_y + HEIGHT if index < len(rest) else next_y - 1}"
        x, y = next_x, next_y
    return path
