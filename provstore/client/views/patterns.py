"""The policy's patterns, searched without the usual quadratic trap.

`[\\w.]+@...` is tried from every character of a long run, such as a hex dump, and reads the rest
of the run each time. If it fails at a run's start it fails further in, so it is tried there alone.
"""

import re
from collections.abc import Iterator

_OPENS_WITH_A_RUN = re.compile(
    r"(?P<flags>\(\?[aims]+\))?(?=(?P<class>\[(?!\^?\])(?:\\.|[^\]\\])+\]|\\[dwS])[+*])"
)


class Pattern:
    def __init__(self, text: str) -> None:
        self._anywhere = self._at_run_starts = re.compile(text)
        if run := _OPENS_WITH_A_RUN.match(text):
            guarded = f"{run['flags'] or ''}(?<!{run['class']}){text[run.end() :]}"
            self._at_run_starts = re.compile(guarded)

    def fits(self, value: str) -> bool:
        return self._anywhere.fullmatch(value) is not None

    def find(self, text: str) -> Iterator[re.Match[str]]:
        place = 0
        while place < len(text):
            # The match before may have ended inside a run.
            hit = self._anywhere.match(text, place) or self._at_run_starts.search(text, place)
            if hit is None:
                return
            if hit[0]:
                yield hit
            place = max(hit.end(), hit.start() + 1)
