import re
from pathlib import Path

from provstore.server.service.queries.query_library import built_in

ROOT = Path(__file__).parents[3]


def test_every_saved_query_that_the_manual_names_exists():
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    assert set() < set(re.findall(r"provstore query ([a-z][\w-]+)", manual)) <= built_in().keys()


def test_the_page_on_the_graph_names_every_label_and_relationship():
    cypher = "".join(file.read_text() for file in (ROOT / "cypher").rglob("*.cypher"))
    names = set(re.findall(r"[(\[:]\w*:([A-Z]\w+)", cypher))
    assert len(names) > 40
    assert names - set(re.findall(r"\w+", (ROOT / "docs/graph.md").read_text())) == set()
