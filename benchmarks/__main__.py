"""Runs the benchmarks on a throw-away store, and prints one Markdown table."""

import argparse
import gc
import pkgutil
import sys
import tempfile
import traceback
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from types import ModuleType

import benchmarks
import provstore
from benchmarks import growth, shapes
from benchmarks.harness import Bench, Comparison
from provstore.settings import load_settings

POLICY = Path(__file__).with_name("policy.toml")


def main() -> None:
    modules = _modules()
    # Or each full collection would pause all callers to scan every library that any module uses.
    gc.freeze()
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(modules)}, growth; default: all")
    parser.add_argument("--size", choices=["tiny", "small", "large"], default="small")
    parser.add_argument(
        "--outside", action="store_true", help="fill the Neo4j that PROVSTORE_NEO4J_URI names"
    )
    options = parser.parse_args()
    if unknown := set(options.names) - {*modules, "growth"}:
        parser.error(f"there is no benchmark {min(unknown)!r}")
    chosen = [modules[name] for name in options.names or modules if name != "growth"]
    grows = "growth" in options.names or not options.names
    taking_part = list(modules.values()) if grows else chosen
    with tempfile.TemporaryDirectory(prefix="provstore-bench-") as scratch:
        policy = Path(scratch) / "policy.toml"
        own = [m.policy(Path(scratch)) for m in taking_part if hasattr(m, "policy")]
        policy.write_text("\n".join([POLICY.read_text(), *own]))
        with provstore.local(policy, throw_away=True, **_database(options.outside)) as store:
            bench = Bench(store, Path(scratch), options.size)
            _warm_up(bench)
            print("| Work | provstore | Baseline | Its figure | Ratio | Target | Command line |")
            print("|---|--:|---|--:|--:|---|--:|")
            for comparison in _comparisons(bench, chosen, taking_part if grows else []):
                print(_row(comparison), flush=True)


def _modules() -> dict[str, ModuleType]:
    names = [m.name for m in pkgutil.iter_modules(benchmarks.__path__) if m.name != "__main__"]
    found = {name: import_module(f"benchmarks.{name}") for name in names}
    return {n: m for n, m in found.items() if hasattr(m, "run") or hasattr(m, "at_scale")}


def _database(outside: bool) -> dict[str, object]:
    names = ("neo4j_uri", "neo4j_user", "neo4j_password", "secret_key") if outside else ()
    return {name: getattr(load_settings(), name) for name in names}


def _warm_up(bench: Bench) -> None:
    """Java compiles what runs often, and on few cores that slows whatever is timed meanwhile."""
    client = bench.client()
    for _ in range(bench.sized(1, 10, 10)):
        rows = shapes.families(2_000)
        shapes.load(client, rows)
        for row in rows[:400]:
            client.descendants(client.derive(row["object_id"], "summarise").parent_ids[0])


def _comparisons(
    bench: Bench, chosen: list[ModuleType], growing: list[ModuleType]
) -> Iterator[Comparison]:
    # Growth comes first, while the store is still small.
    if probing := [module for module in growing if hasattr(module, "at_scale")]:
        yield from growth.compare(bench, probing)
    failures = []
    for module in chosen:
        try:
            yield from module.run(bench) if hasattr(module, "run") else ()
        except Exception as failure:
            failures.append(failure)
            traceback.print_exception(failure)
    if failures:
        sys.exit(f"{len(failures)} of the benchmarks failed, so the table is incomplete.")


def _row(result: Comparison) -> str:
    target = ""
    if result.at_most is not None:
        target = (
            f"{result.at_most:.2f}: {'met' if result.ratio <= result.at_most else '**missed**'}"
        )
    ours, theirs = (_figure(value, result.unit) for value in (result.value, result.baseline_value))
    typed = _figure(result.command, "s") if result.command else ""
    cells = [result.work, ours, result.baseline, theirs, f"{result.ratio:.2f}", target, typed]
    return f"| {' | '.join(cells)} |"


def _figure(value: float, unit: str) -> str:
    if unit == "s" and value < 1:
        value, unit = value * 1000, "ms"
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


main()
