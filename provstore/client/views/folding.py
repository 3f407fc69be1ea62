"""Text reduced to what makes two spellings one value: its letters, digits and symbols.

Letter case, accents, width, spacing, punctuation and invisible characters all fall away, so
`GB29 NWBK-6016` and `gb29nwbk6016` fold alike. Each character folds by itself, which is what
lets a place in the folded text be traced back to the original.
"""

import unicodedata
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate

# Letters that Unicode does not decompose, as people type them on a keyboard that lacks them.
_PLAIN = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "\u0131": "i", "æ": "ae", "œ": "oe", "þ": "th"}


class _Table(dict[int, str]):
    """A `str.translate` table that is filled as characters are met."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule

    def __missing__(self, code: int) -> str:
        self[code] = self._rule(chr(code))
        return self[code]


def _fold_character(character: str) -> str:
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    return "".join(
        str(unicodedata.decimal(part)) if part.isdecimal() else _PLAIN.get(part, part)
        for part in parts
        if part.isalnum() or unicodedata.category(part) == "So"
    )


_FOLDS = _Table(_fold_character)
_WIDTHS = _Table(lambda character: chr(len(_FOLDS[ord(character)])))


def fold(text: str) -> str:
    return text.translate(_FOLDS)


class Folded:
    def __init__(self, original: str) -> None:
        self.original = original
        self.text = fold(original)

    def place_of(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` came from in the original, with its last letter's accents."""
        first, last = bisect_right(self._ends, start), bisect_left(self._ends, end) + 1
        while last < len(self.original) and unicodedata.category(self.original[last])[0] == "M":
            last += 1
        return first, last

    @cached_property
    def _ends(self) -> "array[int]":
        return array("I", accumulate(self.original.translate(_WIDTHS).encode("latin-1")))


def is_word_edge(text: str, place: int) -> bool:
    """False only inside a number or a word; `acct12` and `dearAnn` each have an edge within.

    Scripts without letter case are often written without spaces, so there any place is an edge.
    """
    if place in (0, len(text)):
        return True
    before, after = text[place - 1], text[place]
    in_number = before.isdigit() and after.isdigit()
    in_word = (before.islower() and after.islower()) or (before.isupper() and after.isalpha())
    return not (in_number or in_word)
