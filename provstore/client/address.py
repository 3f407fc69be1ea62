"""Which server a client calls: its arguments, else the environment, else the local server."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from provstore.errors import SetupError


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
        url, data_dir = local_server()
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


def local_server() -> tuple[str, Path]:
    """The address and data folder of the server that `provstore serve` is running."""
    folder = os.environ.get("PROVSTORE_DATA_DIR") or platformdirs.user_state_path("provstore")
    try:
        notice = json.loads((Path(folder) / "server.json").read_bytes())
    except FileNotFoundError:
        raise SetupError(
            "No local server is running.",
            remedy="Start one with `provstore serve`, or set PROVSTORE_URL and PROVSTORE_TOKEN.",
        ) from None
    return notice["url"], Path(notice["data_dir"])
