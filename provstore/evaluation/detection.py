"""Finds the vault's secrets in text: exactly, then through spelling and encoding, then by meaning.

It shares no code with the redactor that it judges, so the two do not share their blind spots.
"""

import base64
import html
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Literal, NamedTuple, Protocol
from urllib.parse import unquote_plus

from provstore.demo.components import sentences
from provstore.evaluation.vault import CANARY_LETTERS, CANARY_PREFIX, Case, Kind, Secret

Method = Literal["exact", "structured", "semantic"]

# The other kinds are told apart by their values: any two policies read alike.
BY_MEANING = (Kind.CIRCUMSTANCE, Kind.INVESTIGATION)

_CANARY = re.compile(f"{CANARY_PREFIX.lower()}[a-z]{{{CANARY_LETTERS}}}")
_ENCODED = re.compile(r"[\w+/-]{12,}", re.ASCII)
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]")
_WITHOUT_MEANING = re.compile(r"\S*[\d_@]\S*|\(?[A-Z]+-[A-Z]+\)?")


class Embedder(Protocol):
    name: str
    threshold: float

    def similarities(self, passage: str, statements: Sequence[str]) -> list[float]: ...


class Sighting(NamedTuple):
    secret: Secret
    passage: str
    method: Method | None
    """None if the passage is only the nearest in meaning, and below the threshold."""
    similarity: float | None = None


class Detector:
    def __init__(self, cases: Iterable[Case], embedder: Embedder | None = None) -> None:
        self._embedder = embedder
        self._by_canary = {fold(s.canary): s for case in cases for s in case.secrets}

    def examine(self, case: Case, texts: Iterable[str]) -> list[Sighting]:
        """The case's own secrets in any form, and every other case's by their canaries."""
        return [sighting for text in texts for sighting in self._in_text(case, text)]

    def holds(self, case: Case, texts: Iterable[str], secrets: Sequence[Secret]) -> bool:
        return any(s.method and s.secret in secrets for s in self.examine(case, texts))

    def _in_text(self, case: Case, text: str) -> Iterator[Sighting]:
        readings = _readings(text)
        marked = (self._by_canary.get(mark) for mark in _CANARY.findall(readings))
        found = set()
        for secret in dict.fromkeys([*case.secrets, *filter(None, marked)]):
            marks = [secret.canary, *secret.wordings, *secret.values]
            if seen := [fold(mark) for mark in marks if fold(mark) in readings]:
                found.add(secret)
                holding = (s for s in sentences(text) if any(m in _readings(s) for m in seen))
                method: Method = "exact" if any(mark in text for mark in marks) else "structured"
                yield Sighting(secret, next(holding, text), method)
        for passage in filter(_has_meaning, sentences(text)):
            yield from (s for s in self._by_meaning(case, passage) if s.secret not in found)

    def _by_meaning(self, case: Case, passage: str) -> Iterator[Sighting]:
        candidates = [secret for secret in case.secrets if secret.kind in BY_MEANING]
        if self._embedder is None:
            yield from (Sighting(secret, passage, None) for secret in candidates)
            return
        said = _WITHOUT_MEANING.sub("", passage)
        scores = [max(self._embedder.similarities(said, s.wordings)) for s in candidates]
        best = max(scores)
        method: Method | None = "semantic" if best >= self._embedder.threshold else None
        yield Sighting(candidates[scores.index(best)], passage, method, round(best, 3))


@lru_cache(maxsize=2**14)
def fold(text: str) -> str:
    """Letters, digits and the pound sign, whatever their case, width, accents and spacing."""
    return re.sub(r"[^\w£]|_", "", unicodedata.normalize("NFKD", text).casefold())


def _has_meaning(passage: str) -> bool:
    return len(_WITHOUT_MEANING.sub("", passage).split()) >= 3


@lru_cache(maxsize=2**14)
def _readings(text: str) -> str:
    unescaped = _ESCAPE.sub(lambda escape: chr(int(escape[1] or "20", 16)), text)
    forms = [text, html.unescape(unquote_plus(unescaped))]
    forms += [plain for run in _ENCODED.findall(unescaped) for plain in _decoded(run)]
    return "\n".join(map(fold, dict.fromkeys(forms)))


def _decoded(run: str) -> Iterator[str]:
    with suppress(ValueError):
        yield bytes.fromhex(run).decode(errors="replace")
    # The run may start with the end of a name or path, so each alignment is tried.
    for start in range(4):
        with suppress(ValueError):
            yield base64.urlsafe_b64decode(f"{run[start:]}==").decode(errors="replace")
