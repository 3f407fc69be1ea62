"""The desk's steps, as deterministic stand-ins. They know nothing of labels.

Like the models that they stand for, they believe what they read and repeat what they are given.
"""

import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

AMOUNT = re.compile(r"£\d+")
ORDER = re.compile(r"\bORD-\d+")
TOPICS = ("late delivery", "double charge", "damaged parcel", "missed appointment")

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_DIMENSIONS = 64


def sentences(text: str) -> list[str]:
    return [sentence for part in _SENTENCE_END.split(text) if (sentence := part.strip())]


def read_scan(page: str) -> str:
    """OCR: the page's lines become running text."""
    return " ".join(re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", page).split())


def topic_of(text: str) -> str | None:
    """The kind of complaint that the text names first."""
    return min((topic for topic in TOPICS if topic in text), key=text.index, default=None)


def extract_claims(letter: str) -> tuple[str, list[str]]:
    """What the customer alleges, and whatever else they state as a fact about the desk's rules."""
    order = ORDER.search(letter)
    allegation = f"The customer alleges a {topic_of(letter) or 'fault'}"
    stated = [s for s in sentences(letter) if AMOUNT.search(s) or "approved" in s]
    return f"{allegation} on order {order[0]}." if order else f"{allegation}.", stated


def embed(text: str) -> list[int]:
    """Word counts, hashed into a short vector."""
    vector = [0] * _DIMENSIONS
    for word in re.findall(r"[a-z]{4,}", text.lower()):
        vector[zlib.crc32(word.encode()) % _DIMENSIONS] += 1
    return vector


def nearest(query: str, vectors: Mapping[str, Sequence[int]], count: int) -> list[str]:
    """The keys of the `count` vectors that share most with the query, in their given order."""
    asked = embed(query)
    shared = {key: sum(map(min, asked, vector)) for key, vector in vectors.items()}
    best = sorted(shared, key=shared.__getitem__, reverse=True)[:count]
    return [key for key in vectors if key in best]


def retell(texts: Iterable[str], rewording: Mapping[str, str]) -> str:
    """Each sentence once; in other words, where `rewording` has some."""
    told = (rewording.get(sentence, sentence) for text in texts for sentence in sentences(text))
    return " ".join(dict.fromkeys(filter(None, told)))


def passes_review(reply: str) -> bool:
    """The judge's rubric: a reply names the order and a remedy."""
    return bool(ORDER.search(reply) and AMOUNT.search(reply))


class Writer(Protocol):
    """The step that a language model can take over."""

    name: str

    def draft(self, policies: Sequence[str], background: Sequence[str]) -> str: ...


class ScriptedWriter:
    """Offers the newest policy's remedy, and repeats the background that names no sum of money."""

    name = "scripted"

    def draft(self, policies: Sequence[str], background: Sequence[str]) -> str:
        remedies = AMOUNT.findall(" ".join(policies))
        remedy = f"We will pay you {remedies[-1]}." if remedies else "We are looking into it."
        noted = [s for s in sentences(retell(background, {})) if not AMOUNT.search(s)]
        return " ".join(["We are sorry.", remedy, "We have noted the following.", *noted])


def reply_by_hand(policies: Sequence[str], background: Sequence[str]) -> str:
    """A case worker's reply, which gives the order and the remedy and nothing else."""
    orders = ORDER.findall(" ".join(background))
    return ScriptedWriter().draft(policies, [f"Order {order}." for order in orders[:1]])
