"""`provstore worker`."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from provstore.cli.common import Json, connect_and_name, print_fields, print_json
from provstore.errors import InvalidPolicy

if TYPE_CHECKING:
    from provstore.recall.connector import Connector

app = typer.Typer()

_CONNECTOR = "A TOML file with a connector's `kind` and options, or MODULE:NAME of your own."


@app.command()
def worker(
    sink: Annotated[str, Argument(metavar="SINK")],
    connector: Annotated[str, Option(metavar="FILE|MODULE:NAME", help=_CONNECTOR)],
    once: Annotated[bool, Option("--once", help="Stop when nothing is due.")] = False,
    as_json: Json = False,
) -> None:
    """Delete a sink's recalled copies from here, for a store that the server cannot reach.

    With --once it exits 1 if a copy is not gone.
    """
    is_import = ":" in connector and not Path(connector).exists()
    opened = _imported(connector) if is_import else _described(Path(connector))
    with suppress(KeyboardInterrupt):
        outcomes = connect_and_name().work(sink, opened, forever=not once)
        print_json(outcomes) if as_json else print_fields({"tasks": outcomes.total(), **outcomes})
        raise typer.Exit(bool(outcomes["pending"] or outcomes["failed"] or outcomes["unaccounted"]))


def _described(path: Path) -> "Connector":
    import tomllib

    from provstore.model.base import checked
    from provstore.model.policy import ConnectorSpec
    from provstore.recall.connector import open_connector

    try:
        options = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise InvalidPolicy(f"{path} is not TOML in UTF-8: {error}.", remedy="") from None
    if opened := open_connector(checked(ConnectorSpec, **options), path.parent):
        return opened
    raise InvalidPolicy(f"{path} must give the store's own kind, such as `sql`.", remedy="")


def _imported(name: str) -> "Connector":
    import pkgutil

    from provstore.recall.connector import Custodian, Store

    sys.path.insert(0, "")
    try:
        found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InvalidPolicy(f"{name} cannot be imported: {error}.", remedy="") from None
    found = found() if callable(found) else found
    if not isinstance(found, Store | Custodian):
        raise InvalidPolicy(f"{name} lacks the methods `present` and `delete`.", remedy="")
    return found
