"""Which server a client calls: its arguments, else the environment, else the local server."""

import json
import os
import socket
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import platformdirs

from provstore.errors import SetupError

# In the data folder and the user's state folder, this holds a file for each running server.
NOTICES = "servers"


class Notice(NamedTuple):
    url: str
    data_dir: Path
    # The same for servers of one database, of which any will do.
    store: str


@dataclass(frozen=True)
class Address:
    url: str
    token: str = field(repr=False)

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"}


def find_address(url: str | None, token: str | None) -> Address:
    url = url or os.environ.get("PROVSTORE_URL")
    token = token or os.environ.get("PROVSTORE_TOKEN")
    if not url:
        if not (server := local_server()):
            raise SetupError(
                "No local server is running.",
                remedy="Run `provstore serve`, or set PROVSTORE_URL and PROVSTORE_TOKEN.",
            )
        url, data_dir = server.url, server.data_dir
        # The administrator's token goes only to the server that wrote it.
        token = token or (data_dir / "admin.token").read_text()
    if not token:
        raise SetupError(
            f"There is no token for {url}.", remedy="Pass `token=` or set PROVSTORE_TOKEN."
        )
    if not url.startswith(("http://", "https://")):
        raise SetupError(f"{url!r} is not a server's address.", remedy="Start it with http(s)://.")
    if not (token.strip().isascii() and token.strip().isprintable()):
        raise SetupError("The token holds characters that no token has.", remedy="Copy it again.")
    return Address(url.rstrip("/"), token.strip())


def local_server(data_dir: Path | None = None) -> Notice | None:
    """The server that `provstore serve` is running, if any. It never chooses between two stores."""
    folder = (
        data_dir
        or os.environ.get("PROVSTORE_DATA_DIR")
        or platformdirs.user_state_path("provstore")
    )
    notices = [*_notices(Path(folder).expanduser() / NOTICES)]
    if len(notices) > 1:
        notices = [*filter(_is_listening, notices)]  # a killed server leaves its notice behind
    if len({notice.store for notice in notices}) > 1:
        servers = "".join(f"\n  {each.url}, with the data in {each.data_dir}" for each in notices)
        raise SetupError(
            f"Several local servers are running:{servers}\n",
            remedy="Choose one with PROVSTORE_DATA_DIR, or with PROVSTORE_URL and PROVSTORE_TOKEN.",
        )
    return next(iter(notices), None)


def _notices(folder: Path) -> Iterator[Notice]:
    for path in sorted(folder.glob("*.json")):
        with suppress(FileNotFoundError):  # its server has just stopped
            fields = json.loads(path.read_bytes())
            yield Notice(fields["url"], Path(fields["data_dir"]), fields["store"])


def _is_listening(notice: Notice) -> bool:
    address = urlsplit(notice.url)
    try:
        socket.create_connection((address.hostname, address.port or 0), timeout=1).close()
    except OSError as error:
        return isinstance(error, TimeoutError)  # too busy to accept is not gone
    return True
