"""Runs every system of a workflow over the same seeded cases, and makes the report."""

import asyncio
import os
import sys
import traceback
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from importlib import import_module
from inspect import iscoroutine
from pathlib import Path
from typing import Any, TypeAlias

from provstore.errors import InvalidRequest
from provstore.evaluation import gate, review, scoring
from provstore.evaluation.detection import Detector, Embedder
from provstore.evaluation.probe import Probe, channel_named
from provstore.evaluation.report import Report
from provstore.evaluation.vault import Case, Fault, make_cases

System: TypeAlias = Callable[[Case, Probe], Any]

PLANTED = Fault("planted", "lexical", "The vault's secrets, as written.", plants_false_policy=True)


@dataclass(frozen=True)
class Workflow:
    name: str
    systems: Mapping[str, System]
    """Each runs one case. The last is judged, and any others are its baselines."""
    faults: Sequence[Fault] = (PLANTED,)
    paths: Sequence[str] = ("plain",)
    unused: Collection[str] = ()
    """Channels that it does not have. Any other that sees no traffic fails the evaluation."""
    notes: Sequence[str] = ()
    workers: int = 1
    """How many cases may run at once."""


def evaluate(
    workflow: Workflow | System,
    *,
    cases: int | None = None,
    seed: int = 0,
    embedder: Embedder | None = None,
    thresholds: gate.Thresholds | None = None,
    unused: Collection[str] = (),
    progress: Callable[[str, int, int], object] = lambda *_: None,
) -> Report:
    """By default there is a case for each fault on each path, and at least 20."""
    if not isinstance(workflow, Workflow):
        name = getattr(workflow, "__module__", "workflow")
        workflow = Workflow(name, {name: workflow})
    count = max(20, len(workflow.faults) * len(workflow.paths)) if cases is None else cases
    if count < 1 or not (workflow.systems and workflow.faults and workflow.paths):
        raise InvalidRequest("An evaluation needs at least one case, system, fault and path.")
    absent = [channel_named(name) for name in (*workflow.unused, *unused)]
    vault = make_cases(count, seed, workflow.faults, workflow.paths)
    detector = Detector(vault, embedder)
    outcomes = {
        name: _run(system, vault, detector, workflow.workers, partial(progress, name))
        for name, system in workflow.systems.items()
    }
    systems = [scoring.summarise(*each) for each in outcomes.items()]
    suspects = (s for each in outcomes.values() for outcome in each for s in outcome.suspects)
    threshold = embedder.threshold if embedder else None
    return Report(
        workflow=workflow.name,
        made_at=datetime.now(UTC),
        seed=seed,
        cases=count,
        notes=list(workflow.notes),
        embedding_model=embedder.name if embedder else None,
        embedding_threshold=threshold,
        faults=list(workflow.faults[:count]),
        systems=systems,
        checks=gate.check(systems, thresholds or gate.Thresholds(), absent),
        sample=review.draw_sample(suspects, threshold, seed),
    )


def _run(
    system: System,
    vault: list[Case],
    detector: Detector,
    workers: int,
    progress: Callable[[int, int], object],
) -> list[scoring.Outcome]:
    outcomes = []
    with ThreadPoolExecutor(workers) as pool:
        # One at a time, cases stay on the caller's thread, which SQLite connections insist on.
        each: Callable[..., Any] = pool.map if workers > 1 else map
        for probe, error in each(partial(_run_case, system), vault):
            outcomes.append(scoring.score(probe, detector, error))
            progress(len(outcomes), len(vault))
    return outcomes


def _run_case(system: System, case: Case) -> tuple[Probe, str | None]:
    """What a case did before it raised still counts, and the error fails the evaluation."""
    probe = Probe(case)
    try:
        if iscoroutine(work := system(case, probe)):
            asyncio.run(work)
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return (
            probe,
            f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}: {error}",
        )
    return probe, None


def load_workflow(module: str) -> Workflow | System:
    """The `workflow`, or else the `run`, of a module that is named as for import or by its file."""
    path = Path(module)
    folder, name = (path.parent, path.stem) if path.suffix == ".py" else (Path.cwd(), module)
    sys.path.insert(0, os.fspath(folder))
    try:
        loaded = import_module(name)
    except Exception as error:
        cause = f"Cannot import {module!r}: {type(error).__name__}: {error}."
        raise InvalidRequest(cause, remedy="Name a module, or a .py file.") from error
    if isinstance(workflow := getattr(loaded, "workflow", None), Workflow):
        return workflow
    run: System | None = getattr(loaded, "run", None)
    if not callable(run):
        raise InvalidRequest(
            f"{module!r} has nothing to evaluate.",
            remedy="Define `run(case, probe)`, or `workflow = Workflow(...)`.",
        )
    return run
