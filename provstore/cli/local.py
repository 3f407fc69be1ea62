"""Which data folder a command means, for those that work on this machine's files."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from provstore.settings import Settings

DataDir = Annotated[
    Path | None,
    typer.Option(help="The data folder; unless set, the running server's, else the usual one."),
]


def settings_of_local_server(data_dir: Path | None, **flags: Any) -> "Settings":
    from provstore.client.address import local_server
    from provstore.settings import load_settings

    settings = load_settings(data_dir=data_dir, **flags)
    is_chosen = "data_dir" in settings.model_fields_set or settings.url
    server = None if is_chosen else local_server()
    return load_settings(data_dir=server.data_dir, **flags) if server else settings
