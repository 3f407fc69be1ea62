"""Whether an operation on one subject or object costs more in a store ten times the size."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from types import ModuleType

from benchmarks import shapes
from benchmarks.harness import Bench, Comparison

TENANT = "growth"
ROUNDS = 100


def compare(bench: Bench, modules: list[ModuleType]) -> Iterator[Comparison]:
    """Each `at_scale` is called at both sizes; its operations are called 2 x ROUNDS times.

    They should work in the tenant that grows: `bench.client(tenant=growth.TENANT)`.
    """
    small = bench.sized(100, 10_000, 100_000)
    _grow(bench, small)
    _time(bench, modules)  # Or the first figures would be those of a cold JVM.
    before = _time(bench, modules)
    _grow(bench, 9 * small)
    for work, after in _time(bench, modules).items():
        yield Comparison(
            f"{work}, among {10 * small:,} envelopes", after, f"among {small:,}", before[work], 1.3
        )


def _grow(bench: Bench, envelopes: int) -> None:
    def load_half(name: str) -> None:
        rows = (row for _ in range(envelopes // 20) for row in shapes.family())
        shapes.load(bench.client(name, TENANT), rows)

    with ThreadPoolExecutor() as pool:
        list(pool.map(load_half, ["first", "second"]))


def _time(bench: Bench, modules: list[ModuleType]) -> dict[str, float]:
    operations: dict[str, Callable[[], object]] = {}
    for module in modules:
        operations |= module.at_scale(bench)
    return dict(zip(operations, bench.medians(*operations.values(), rounds=ROUNDS), strict=True))
