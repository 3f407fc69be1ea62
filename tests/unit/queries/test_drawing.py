import random
import re
from datetime import UTC, datetime
from itertools import combinations
from xml.etree import ElementTree

import pytest

from provstore import drawing
from provstore.drawing import layout, scene
from provstore.model.envelopes import Envelope
from provstore.model.lineage import Cause, Explanation

SVG = "{http://www.w3.org/2000/svg}"


def envelope(object_id, *parent_ids, **fields):
    usual = {
        "kind": "derived" if parent_ids else "source",
        "source_principal": "app",
        "sensitivity": "PERSONAL",
        "integrity": "UNTRUSTED",
        "status": "ACTIVE",
        "created_at": datetime(2027, 1, 1, tzinfo=UTC),
    }
    usual |= dict.fromkeys(["many_subjects", "stale"], False)
    usual |= {name: [] for name in Envelope.model_fields if name.endswith(("ids", "sinks", "oses"))}
    return Envelope(**usual | fields | {"object_id": object_id, "parent_ids": parent_ids})


def explained(*envelopes, causes=()):
    return Explanation.model_construct(
        object_id=envelopes[0].object_id, envelopes=envelopes, causes=causes, verifications=[]
    )


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def test_labels_are_shown_by_word_and_a_tombstone_and_copies_are_marked():
    explanation = explained(envelope("summary", "letter"), envelope("letter", status="ERASED"))
    svg = drawing.svg(explanation, drawing.Surroundings(copies={"summary": ["index", "cache"]}))
    assert {"summary", "letter", "PERSONAL", "UNTRUSTED", "ERASED", "2 copies"} <= {*texts(svg)}
    assert svg.count('class="tombstone"') == 1


def test_a_fan_is_folded_around_the_source_that_set_the_label():
    sources = [envelope(f"source-{n}") for n in range(10_000)]
    cause = Cause(label="integrity", value="UNTRUSTED", object_ids=["source-7777"], sentence="")
    report = envelope("report", *(source.object_id for source in sources))
    around = drawing.Surroundings([envelope("mail", "report")], child_counts={"report": 501})
    shown = texts(drawing.svg(explained(report, *sources, causes=[cause]), around))
    assert {"source-7777", "+9,997 more inputs", "mail", "+500 more outputs"} <= {*shown}


def test_a_long_chain_says_how_much_lies_above():
    chain = [envelope(f"turn-{n}", f"turn-{n + 1}") for n in range(5_000)] + [envelope("turn-5000")]
    shown = texts(drawing.svg(explained(*chain)))
    assert {"turn-6", "+1 more input", "4,994 objects in all"} <= {*shown}


@pytest.mark.parametrize(
    "pattern",
    ["https://example.test/runs/%d/data/the-same-long-file-name.nc", "x" * 40 + "%d" + "y" * 40],
)
def test_long_ids_that_differ_only_in_the_middle_get_different_titles(pattern):
    sources = [envelope(pattern % n) for n in (1, 2, 10, 11)]
    svg = drawing.svg(
        explained(envelope("joined", *(each.object_id for each in sources)), *sources)
    )
    assert len({text for text in texts(svg) if text.startswith("…")}) == 4


def test_markup_stays_text():
    nasty = '"><script>alert(1)</script>&\ufffe\u202e'
    svg = drawing.svg(explained(envelope(nasty, transform=nasty)), link=lambda _: '/"><x')
    tags = {node.tag.removeprefix(SVG) for node in ElementTree.fromstring(svg).iter()}
    assert tags == {"svg", "marker", "path", "rect", "g", "a", "title", "text"}
    assert "<script>alert(1)</script>" in ElementTree.fromstring(svg).find(f".//{SVG}title").text


@pytest.mark.parametrize("seed", range(40))
def test_any_lineage_is_drawn_whole_or_counted_and_no_boxes_overlap(seed):
    chance = random.Random(seed)
    size = chance.randint(1, 60)
    parents = {
        n: {chance.randint(n + 1, size) for _ in range(chance.randint(1, 6))} for n in range(size)
    }
    explanation = explained(
        *(envelope(str(n), *map(str, sorted(parents.get(n, ())))) for n in range(size + 1))
    )
    shown = scene.compose(explanation, drawing.Surroundings())
    placed = layout.arrange(len(shown.boxes), shown.arrows)

    assert placed.paths.keys() == set(shown.arrows)
    for (x, y), (other_x, other_y) in combinations(placed.corners, 2):
        assert y != other_y or abs(x - other_x) >= layout.WIDTH
    for index, box in enumerate(shown.boxes):
        if isinstance(box, Envelope):
            inputs = [shown.boxes[start] for start, end in shown.arrows if end == index]
            assert sum(getattr(each, "count", 1) for each in inputs) == len(box.parent_ids)
    assert drawing.svg(explanation) == drawing.svg(explanation)
    assert not re.search(r"-\d", "".join(placed.paths.values()))
