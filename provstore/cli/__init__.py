"""The `provstore` command. Each module under `commands` adds its own, and imports lazily."""

import io
import os
import sys
from collections.abc import Sequence

import typer

from provstore.cli.help import HEADINGS, GroupedHelp, commands_of
from provstore.errors import ProvstoreError

FAILED = 2


def build_app() -> typer.Typer:
    app = typer.Typer(
        cls=GroupedHelp,
        help="A provenance store for AI workflows.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        # A traceback with locals could show subject ids.
        pretty_exceptions_enable=False,
    )
    for area in HEADINGS:
        for commands in commands_of(area):
            app.add_typer(commands)
    return app


def _speak_utf_8() -> None:
    """Ids and names may be in any language, whatever the locale."""
    if sys.getfilesystemencoding() == "ascii" and "utf8" not in sys._xoptions:
        # Arguments and file names are already garbled, and only a new start reads them again.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def main(arguments: Sequence[str] | None = None) -> None:
    """Exits 0 on success, 1 when a check finds fault, and 2 when the command could not be done."""
    if arguments is None:
        _speak_utf_8()
    try:
        build_app()(arguments, prog_name="provstore")
    except (ProvstoreError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(FAILED)
    except UnicodeError:
        print("Error: An argument or file is not UTF-8 text. Give it as UTF-8.", file=sys.stderr)
        sys.exit(FAILED)
