"""Keeps the demo's export in exports/ current. With UPDATE_EXPORTS=1 it writes the files anew."""

import os
import re
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from pathlib import Path

import pytest

from provstore.demo.scenes import Heading
from provstore.demo.story import Story
from provstore.model.exchange import Format

EXPORTS = Path(__file__).parents[3] / "exports"
START = datetime(2030, 1, 1, 9, tzinfo=UTC)
TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z")
# What is random, or made from the key: the store's fingerprint, pseudonyms, hashes and UUIDs.
CHANCE = re.compile(
    r"(?<=store:)[0-9a-f]{16}|(?<=:[er])[0-9a-f]{24}|(?<=[_-])[0-9a-f]{32}"
    r"|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
)


def same_day_offset(found):
    days = round((datetime.fromisoformat(found[0]) - datetime.now(UTC)) / timedelta(days=1))
    return f"{START + timedelta(days=days):%Y-%m-%dT%H:%M:%SZ}"


@pytest.fixture(scope="module")
def documents(site, tmp_path_factory):
    """Each format's text, with times moved to one day and chance replaced by counting."""
    story = Story(site, tmp_path_factory.mktemp("demo"), tenant="exports").tell()
    list(takewhile(lambda part: part != Heading("Export as W3C PROV"), story))
    with site.store.client("publisher", "privacy", tenant="exports") as client:
        texts = {format_: client.export("letter", format=format_).decode() for format_ in Format}
    counts, numbers = Counter(), {}
    for text in dict.fromkeys(CHANCE.findall(texts[Format.TURTLE])):
        counts[len(text)] += 1
        numbers[text] = f"{counts[len(text)]:0{len(text)}}"
    return {
        format_: CHANCE.sub(lambda found: numbers[found[0]], TIME.sub(same_day_offset, text))
        for format_, text in texts.items()
    }


@pytest.mark.parametrize("format_", Format)
def test_the_published_export_is_the_demos(format_, documents):
    path = EXPORTS / f"demo.{format_.extension}"
    if os.environ.get("UPDATE_EXPORTS"):
        path.write_text(documents[format_], "utf-8")

    assert path.read_text("utf-8") == documents[format_], "Run this test with UPDATE_EXPORTS=1."
