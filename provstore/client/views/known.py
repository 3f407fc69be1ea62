"""Finds known values in text, however they are spelt, in one pass whatever their number.

The shorter a value, the likelier it is to turn up by chance, so the more its place must show:

- under 5 letters and digits, it must be whole words: `Ann` is not in `planning`;
- under 8, it may also be an unbroken part of a word: `Smith` is in `jsmith`;
- from 8 on, it counts wherever it stands.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, Implementation

from provstore.client.views.folding import Folded, fold, is_word_edge
from provstore.client.views.spellings import spellings
from provstore.errors import LimitExceeded

DISTINCTIVE = 5
_UNMISTAKABLE = 8
_BLOCK = 16_384
_NESTING = 32


class Span(NamedTuple):
    """A stretch of text to remove: the value that it spells and, if known, its kind."""

    start: int
    end: int
    value: str
    kind: str | None = None


class KnownValues:
    def __init__(self, values: Iterable[str]) -> None:
        distinct = sorted({value.strip() for value in values} - {""})
        # A value's own spelling comes last, so it wins over another value's variant.
        owners = {fold(other): value for value in distinct for other in spellings(value)}
        owners |= {fold(value): value for value in distinct}
        owners.pop("", None)
        _check_nesting(owners)
        self._owners = list(owners.values())
        self._longest = max(map(len, owners), default=0)
        # The faster automata need hundreds of bytes for each character of a long value.
        self._automaton = AhoCorasick(owners, implementation=Implementation.NoncontiguousNFA)
        self._punctuation = [value for value in distinct if len(value) > 3 and not fold(value)]

    def find(self, text: str) -> Iterator[Span]:
        for value in self._punctuation:
            start = text.find(value)
            while start >= 0:
                yield Span(start, start + len(value), value)
                start = text.find(value, start + len(value))
        if not self._owners:
            return
        folded = Folded(text)
        for index, start, end in self._matches(folded.text):
            span = Span(*folded.place_of(start, end), self._owners[index])
            if _is_no_accident(text, span, end - start):
                yield span

    def _matches(self, text: str) -> Iterator[tuple[int, int, int]]:
        """Block by block, so that the matches of short values never fill the memory."""
        step = max(_BLOCK, self._longest)
        for base in range(0, len(text), step):
            block = text[base : base + step + self._longest]
            for index, start, end in self._automaton.find_matches_as_indexes(block, True):
                if start < step:
                    yield index, base + start, base + end


def _is_no_accident(text: str, span: Span, length: int) -> bool:
    if length >= _UNMISTAKABLE or (is_word_edge(text, span.start) and is_word_edge(text, span.end)):
        return True
    found = text[span.start : span.end]
    return length >= DISTINCTIVE and (found.isalnum() or found.casefold() in span.value.casefold())


def _check_nesting(values: Iterable[str]) -> None:
    """Bound how many values can end at one place in a text, which keeps the search linear."""
    chain: list[str] = []
    for backwards in sorted(value[::-1] for value in values):
        while chain and not backwards.startswith(chain[-1]):
            chain.pop()
        chain.append(backwards)
        if len(chain) > _NESTING:
            raise LimitExceeded(
                f"More than {_NESTING} known values are endings of one another.",
                remedy="Nothing was released; leave out filler such as runs of one character.",
                field="known",
            )
