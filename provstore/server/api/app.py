"""The ASGI application."""

import pkgutil
from importlib import import_module
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI

from provstore.server.api import problems, routes
from provstore.server.api.gate import Gate
from provstore.server.api.metrics import Metrics
from provstore.server.state import Store

_BUSIEST = ("envelopes", "decisions", "administration")


def create_app(store: Store) -> FastAPI:
    app = FastAPI(
        title="provstore",
        version=version("provstore"),
        summary="Privacy and trust labels that derivation cannot loosen.",
        # The usual pages for the document load their scripts from other hosts.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers=problems.HANDLERS,
    )
    app.state.store, app.state.metrics = store, Metrics()
    # Routes are tried in turn, so the busiest come first, and in one flat list.
    names = sorted(module.name for module in pkgutil.iter_modules(routes.__path__))
    for name in dict.fromkeys([*_BUSIEST, *names]):
        app.router.routes += import_module(f"{routes.__name__}.{name}").router.routes
    app.add_middleware(Gate, store=store, metrics=app.state.metrics)
    _declare_bearer_tokens(app)
    return app


def _declare_bearer_tokens(app: FastAPI) -> None:
    """The gate checks tokens before any route runs, so the routes cannot declare them."""
    generate = app.openapi

    def document() -> dict[str, Any]:
        openapi = generate()
        openapi["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        for path, operations in openapi["paths"].items():
            for operation in operations.values():
                operation["security"] = [{"token": []}] if path.startswith("/v1/") else []
        return openapi

    app.openapi = document  # type: ignore[method-assign]
