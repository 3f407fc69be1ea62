"""The console's pages, which check their own sessions."""

from provstore.server.console import router

__all__ = ["router"]
