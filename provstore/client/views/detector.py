"""Presidio, which finds the names, places and numbers that nobody listed. It downloads nothing."""

import os
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib.util import find_spec
from typing import Any, TypeAlias

from provstore.client.views.known import KnownValues, Span
from provstore.errors import InvalidRequest, SetupError

Detector: TypeAlias = Callable[[str], Iterator[Span]]

MODEL_VARIABLE = "PROVSTORE_SPACY_MODEL"
_MODELS = ("en_core_web_lg", "en_core_web_md", "en_core_web_sm")
# These are mostly the evidence itself, and seldom identify anyone.
_IGNORED = {"DATE_TIME", "ORGANIZATION", "URL"}
_LEAST_SCORE = 0.4
# Presidio's time grows with the square of a text's findings, so it reads overlapping blocks.
_BLOCK, _OVERLAP = 5_000, 200


def open_detector(name: str | None) -> Detector | None:
    if name is None:
        return None
    if name != "presidio":
        raise InvalidRequest(f"There is no detector {name!r}.", remedy="Use `presidio`.")
    if find_spec("presidio_analyzer") is None:
        raise SetupError(
            "The `presidio` detector is needed here, and it is not installed.",
            remedy="Nothing was released; install `provstore[presidio]` and a spaCy model.",
        )
    model = os.environ.get(MODEL_VARIABLE) or next(filter(find_spec, _MODELS), _MODELS[-1])
    return partial(_detect, _analyzer(model))


@cache
def _analyzer(model: str) -> Any:
    import spacy
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import SpacyNlpEngine

    engine: Any = SpacyNlpEngine()
    try:
        # Loaded here, because Presidio would download a model that it cannot find.
        engine.nlp = {"en": spacy.load(model, exclude=["parser"])}
    except OSError:
        raise SetupError(
            f"The `presidio` detector cannot load the spaCy model {model!r}.",
            remedy=f"Run `python -m spacy download {_MODELS[0]}`, or name a model's folder in "
            f"{MODEL_VARIABLE}.",
        ) from None
    analyzer: Any = AnalyzerEngine(nlp_engine=engine, default_score_threshold=_LEAST_SCORE)
    for recognizer in analyzer.registry.get_recognizers("en", ["EMAIL_ADDRESS"]):
        # Its own check downloads a list of domain endings, and passes over any not on it.
        recognizer.validate_result = lambda _address: True
    return analyzer


def _detect(analyzer: Any, text: str) -> Iterator[Span]:
    kinds: dict[str, str] = {}
    for base in range(0, len(text), _BLOCK):
        block = text[base : base + _BLOCK + _OVERLAP]
        for found in sorted(analyzer.analyze(block, "en"), key=lambda found: found.score):
            if found.entity_type not in _IGNORED:
                value = block[found.start : found.end].strip()
                kinds[value] = found.entity_type
                yield Span(base + found.start, base + found.end, value, found.entity_type)
    # The model often recognises a name in one sentence and misses it in the next.
    for span in KnownValues(kinds).find(text):
        yield span._replace(kind=kinds[span.value])
