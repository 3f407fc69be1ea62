"""Clears one batch of copies: read, delete, read back.

A copy counts as gone only when a read that succeeded did not show it. Every copy is deleted,
found or not, so a read-only replica or a missing permission fails instead of looking empty.
"""

import re
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager

from provstore.model import limits
from provstore.model.batches import batches
from provstore.model.tasks import Task, TaskLease, TaskReport
from provstore.recall.connector import Connector, ConnectorError, Custodian, Store, StoreFault

BATCH = 1_000
LARGEST_CLAIM = 5_000
# How long a batch may go on being halved in search of the locators that fail.
ISOLATION_SECONDS = 20

STILL_THERE = "The store accepted the deletion but still shows the copy."
NOT_CONFIRMED = "The recipient accepted the request but has not said that the copy is deleted."


def clear(connector: Connector, tasks: list[Task]) -> list[TaskReport]:
    """One report for each task, in their order. Blocks, and never raises."""
    reports: list[TaskReport] = []
    for batch in batches(tasks, BATCH):
        if isinstance(connector, Custodian):
            reports += _ask(connector, batch)
        else:
            reports += _delete_and_read_back(connector, batch)
    return reports


class Pace:
    """Sizes each claim to take a quarter of its lease, so a slow store never outlasts one."""

    def __init__(self) -> None:
        self.limit = 50

    @contextmanager
    def timing(self, lease: TaskLease) -> Iterator[None]:
        start = time.perf_counter()
        yield
        fitting = len(lease.tasks) * lease.seconds / 4 / (time.perf_counter() - start)
        self.limit = max(1, min(int(fitting), self.limit * 10, LARGEST_CLAIM))


def _ask(custodian: Custodian, tasks: list[Task]) -> list[TaskReport]:
    try:
        gone = set(custodian.ask(tasks))
    except Exception as error:
        why = _describe(error, [task.locator for task in tasks])
        return [TaskReport(copy_id=task.copy_id, outcome="failed", error=why) for task in tasks]
    return [
        TaskReport(copy_id=task.copy_id, outcome="attested")
        if task.copy_id in gone
        else TaskReport(copy_id=task.copy_id, outcome="pending", error=NOT_CONFIRMED)
        for task in tasks
    ]


def _delete_and_read_back(store: Store, tasks: list[Task]) -> Iterator[TaskReport]:
    batch = _Batch([task.locator for task in tasks])
    before = batch.apply(lambda part: _read(store, part))
    batch.apply(lambda part: _delete(store, part))
    after = batch.apply(lambda part: _read(store, part))
    for task in tasks:
        if error := batch.errors.get(task.locator):
            yield TaskReport(copy_id=task.copy_id, outcome="failed", error=error)
        elif task.locator in after:
            yield TaskReport(copy_id=task.copy_id, outcome="pending", error=STILL_THERE)
        elif task.locator in before:
            yield TaskReport(copy_id=task.copy_id, outcome="verified_absent")
        else:
            yield TaskReport(copy_id=task.copy_id, outcome="never_found")


def _read(store: Store, locators: list[str]) -> set[str]:
    found = set(store.present(locators))
    if not found.issubset(locators):
        # Such as ids in the store's own spelling, which would make every copy look absent.
        raise ConnectorError("The connector's `present` gave something other than its locators.")
    return found


def _delete(store: Store, locators: list[str]) -> Collection[str]:
    store.delete(locators)
    return ()


class _Batch:
    """Locators that go through the steps together. One that fails takes no further step."""

    def __init__(self, locators: list[str]) -> None:
        self.errors: dict[str, str] = {}
        self._locators = list(dict.fromkeys(locators))
        self._deadline = time.monotonic() + ISOLATION_SECONDS

    def apply(self, step: Callable[[list[str]], Collection[str]]) -> set[str]:
        results: set[str] = set()
        parts = [[locator for locator in self._locators if locator not in self.errors]]
        while parts and (part := parts.pop()):
            try:
                results.update(step(part))
            except Exception as error:
                if _affects_all(error) or time.monotonic() > self._deadline:
                    untried = [locator for waiting in parts for locator in waiting]
                    self.errors |= dict.fromkeys(part + untried, _describe(error, part))
                    break
                if len(part) == 1:
                    self.errors[part[0]] = _describe(error, part)
                else:
                    parts += [part[len(part) // 2 :], part[: len(part) // 2]]
        return results


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(8):
        if error is not None:
            yield error
            error = error.__cause__ or error.__context__


def _affects_all(error: Exception) -> bool:
    return any(isinstance(e, StoreFault | ConnectionError | TimeoutError) for e in _causes(error))


def _describe(error: Exception, locators: Sequence[str]) -> str:
    """Libraries quote keys, statements and addresses in their errors, so their text stays out."""
    if isinstance(error, ConnectorError) and str(error):
        text = str(error)
        for locator in sorted(locators, key=len, reverse=True):
            if locator in text:
                text = re.sub(rf"(?<!\w){re.escape(locator)}(?!\w)", "[locator]", text)
        return text[: limits.TEXT_LENGTH]
    causes = list(_causes(error))
    names = " from ".join(dict.fromkeys(type(cause).__name__ for cause in causes))
    if any(isinstance(cause, TimeoutError) for cause in causes):
        return f"The store did not answer in time ({names})."
    if any(isinstance(cause, ConnectionError) for cause in causes):
        return f"The store cannot be reached ({names})."
    return f"The store's library raised {names}."
