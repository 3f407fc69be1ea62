"""What every command needs: a client, and output as a table or as JSON."""

import re
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from provstore.client.sync_client import Client

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def connect() -> "Client":
    from provstore.client.sync_client import Client

    return Client()


def connect_and_name() -> "Client":
    """For a command that cannot be undone: it first says where it will act."""
    client = connect()
    tenant = client.whoami().tenant
    # An address may hold a proxy's password.
    server = re.sub(r"//[^/]*@", "//", client.url)
    print(f"Server: {server}, tenant {as_text(tenant)}", file=sys.stderr)
    return client


def print_json(value: Any) -> None:
    from pydantic_core import to_json

    _build_models(value)
    print(to_json(value, indent=2).decode())


def _build_models(value: Any) -> None:
    """Replies are built on first use, which `to_json` does only from pydantic 2.14."""
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            _build_models(each)
    elif hasattr(value, "model_rebuild"):
        value.model_rebuild()


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Aligned columns that are never cut or wrapped, so that ids can be copied and searched."""
    lines = [list(columns), *([as_text(value) for value in row] for row in rows)]
    widths = [max(len(line[index]) for line in lines) for index in range(len(columns))]
    lines.insert(1, ["-" * width for width in widths])
    print("\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines))


def print_records(columns: Sequence[str], records: Iterable[object]) -> None:
    """A table whose columns are attributes of each record."""
    print_table(columns, ([getattr(record, name) for name in columns] for record in records))


def print_fields(fields: dict[str, Any]) -> None:
    width = max(map(len, fields))
    print("\n".join(f"{name:{width}}  {as_text(value)}" for name, value in fields.items()))


def as_text(value: Any) -> str:
    """One line, in which users' text cannot steer the terminal."""
    match value:
        case None | [] | "":
            return "-"
        case bool():
            return "yes" if value else "no"
        case datetime():
            return f"{value:%Y-%m-%d %H:%M:%S%z}".replace("+0000", "Z")
        case [*items]:
            return ", ".join(map(as_text, items))
        case dict():
            return "; ".join(f"{as_text(k)}: {as_text(v)}" for k, v in value.items()) or "-"
    text = str(value)
    return text if text.isprintable() else repr(text)[1:-1]
