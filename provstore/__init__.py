"""A provenance store for AI workflows. Names load on first use, so importing this is instant."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from provstore.client.awaiting import AsyncClient
    from provstore.client.blocking import Client
    from provstore.errors import ProvstoreError
    from provstore.launch.local import local
    from provstore.model.envelopes import Envelope

__all__ = ["AsyncClient", "Client", "Envelope", "ProvstoreError", "local"]

_HOMES = {
    "AsyncClient": "client.awaiting",
    "Client": "client.blocking",
    "Envelope": "model.envelopes",
    "ProvstoreError": "errors",
    "local": "launch.local",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'provstore' has no attribute {name!r}")
    return getattr(import_module(f"provstore.{_HOMES[name]}"), name)
