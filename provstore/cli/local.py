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
    from contextlib import suppress

    from provstore.client.address import local_server
    from provstore.errors import SetupError
    from provstore.settings import load_settings

    with suppress(SetupError):
        data_dir = data_dir or local_server()[1]
    return load_settings(data_dir=data_dir, **flags)
