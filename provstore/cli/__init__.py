"""The `provstore` command. Each module of `commands` adds its own, and imports lazily."""

import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module

import typer

from provstore.cli import commands
from provstore.errors import ProvstoreError

FAILED = 2


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="A provenance store for AI workflows.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        # A traceback with locals could show subject ids.
        pretty_exceptions_enable=False,
    )
    for module in pkgutil.iter_modules(commands.__path__):
        app.add_typer(import_module(f"{commands.__name__}.{module.name}").app)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Exits 0 on success, 1 when a check finds fault, and 2 when the command could not be done."""
    try:
        build_app()(arguments, prog_name="provstore")
    except (ProvstoreError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(FAILED)
