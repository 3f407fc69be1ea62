"""The API's socket, and the files that tell commands and clients where it is."""

import asyncio
import hashlib
import ipaddress
import json
import os
import socket
import ssl
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from provstore.client.address import NOTICES
from provstore.errors import SetupError
from provstore.launch.folder import write_private
from provstore.settings import Settings


def listen(settings: Settings) -> socket.socket:
    """Callers that connect before the server is ready wait in the socket's backlog."""
    _check_certificate(settings)
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise SetupError(
            f"Cannot listen on {settings.host} port {settings.port}: {cause}.",
            remedy="Stop what is using it, or choose another with --port and --host.",
        ) from None


def url_of(listener: socket.socket, settings: Settings) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    scheme = "https" if settings.tls_certificate else "http"
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"


def exposure_warnings(listener: socket.socket, settings: Settings) -> list[str]:
    if settings.tls_certificate or ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
        return []
    return [
        f"Tokens and subject ids reach {settings.host} unencrypted; "
        "set PROVSTORE_TLS_CERTIFICATE, or put a proxy with TLS in front."
    ]


async def advertise(url: str, settings: Settings, folders: list[Path]) -> None:
    """Keep a notice of this server in each folder until cancelled."""
    database = f"{settings.data_dir} {settings.neo4j_uri} {settings.neo4j_database}"
    store = hashlib.sha256(os.fsencode(database)).hexdigest()
    notice = json.dumps({"url": url, "data_dir": str(settings.data_dir), "store": store})
    # Named by the address, so that it replaces what a killed server at that address has left.
    name = f"{quote(url.partition('//')[2], safe='')}.json"
    paths = missing = [folder / NOTICES / name for folder in folders]
    try:
        while True:
            for path in missing:
                with suppress(OSError):  # a service account may have no home to write to
                    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                    write_private(path, notice)
            await asyncio.sleep(1)
            missing = [path for path in paths if not os.access(path, os.F_OK)]
    finally:
        for path in paths:
            with suppress(OSError):
                path.unlink()


def _check_certificate(settings: Settings) -> None:
    if settings.tls_certificate is None:
        return
    try:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(settings.tls_certificate, settings.tls_key)
    except OSError as error:
        raise SetupError(
            f"The TLS certificate or its key cannot be used: {error.strerror}.",
            remedy="PROVSTORE_TLS_CERTIFICATE and PROVSTORE_TLS_KEY name a matching pair, as PEM.",
        ) from None
