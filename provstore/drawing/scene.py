"""Chooses what a picture shows: the object, what is near it, and a count for whatever is not."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from provstore.model.envelopes import Envelope
from provstore.model.events import Verification
from provstore.model.lineage import Explanation
from provstore.model.reach import reachable

# Each way from the object: the most boxes beside each other, in a line, and in all.
FAN = 4
DEPTH = 6
CARDS = 20


@dataclass(frozen=True)
class Surroundings:
    """What an explanation leaves out. `descendants` may be only the nearest."""

    descendants: Sequence[Envelope] = ()
    verifications: Sequence[Verification] = ()
    child_counts: Mapping[str, int] = field(default_factory=dict)
    copies: Mapping[str, Sequence[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Fold:
    """Stands for `count` inputs, outputs or checks of the object `of`."""

    of: str
    what: str
    count: int
    in_all: int = 0


Box = Envelope | Verification | Fold


@dataclass
class Scene:
    boxes: list[Box] = field(default_factory=list)
    arrows: list[tuple[int, int]] = field(default_factory=list)

    def add(self, box: Box) -> int:
        self.boxes.append(box)
        return len(self.boxes) - 1


def compose(explanation: Explanation, around: Surroundings) -> Scene:
    known = {each.object_id: each for each in (*explanation.envelopes, *around.descendants)}
    parents = {id_: [p for p in known[id_].parent_ids if p in known] for id_ in known}
    children: dict[str, list[str]] = defaultdict(list)
    for envelope in sorted(known.values(), key=lambda each: (each.created_at, each.object_id)):
        for parent_id in parents[envelope.object_id]:
            children[parent_id].append(envelope.object_id)

    telling = reachable(_label_setters(explanation), children)
    root = explanation.object_id
    above = _nearest(root, lambda id_: sorted(parents[id_], key=lambda p: p not in telling))
    below = _nearest(root, children.__getitem__)

    scene = Scene()
    shown = {id_: scene.add(known[id_]) for id_ in above | below}
    scene.arrows += [(shown[p], shown[id_]) for id_ in shown for p in parents[id_] if p in shown]
    for id_, box in shown.items():
        if hidden := [p for p in known[id_].parent_ids if p not in shown]:
            in_all = len(reachable(hidden, parents) - shown.keys()) if id_ in above else 0
            scene.arrows.append((scene.add(Fold(id_, "input", len(hidden), in_all)), box))
        total = around.child_counts.get(id_, len(children[id_]))
        if id_ in below and (more := total - sum(child in shown for child in children[id_])) > 0:
            scene.arrows.append((box, scene.add(Fold(id_, "output", more))))
    _add_checks(scene, shown, [*explanation.verifications, *around.verifications])
    return scene


def _label_setters(explanation: Explanation) -> list[str]:
    """A fan is folded around the paths to these, since they are what the reader came to see."""
    levels = (cause for cause in explanation.causes if cause.label in ("sensitivity", "integrity"))
    return [cause.object_ids[0] for cause in levels if cause.object_ids]


def _nearest(root: str, onward: Callable[[str], list[str]]) -> dict[str, int]:
    """Ids by their distance from `root`, within the limits."""
    distances, waiting = {root: 0}, [root]
    for id_ in waiting:
        fresh = [each for each in onward(id_) if each not in distances]
        room = min(FAN, CARDS - len(distances)) if distances[id_] < DEPTH else 0
        taken = fresh if len(fresh) <= room else fresh[: max(room - 1, 0)]
        distances |= dict.fromkeys(taken, distances[id_] + 1)
        waiting += taken
    return distances


def _add_checks(scene: Scene, shown: dict[str, int], events: list[Verification]) -> None:
    """A confirmation points at the envelope that it made; any other check at its claim."""
    by_target: dict[str, list[Verification]] = defaultdict(list)
    for event in {event.verification_id: event for event in events}.values():
        made = event.envelope and event.envelope.object_id
        by_target[made if made in shown else event.claim_id].append(event)
    for id_ in filter(by_target.__contains__, shown):
        checks = sorted(by_target[id_], key=lambda e: (e.result == "refuted", e.recorded_at))
        more = [Fold(id_, "check", len(checks) - 2)] if len(checks) > 2 else []
        boxes: list[Box] = [*checks[-2:], *more]
        scene.arrows += [(scene.add(box), shown[id_]) for box in boxes]
