"""The privacy team's console: pages without scripts, over the same services as the API."""

from importlib import import_module
from pkgutil import iter_modules

from provstore.server.console import pages
from provstore.server.console.routing import Elsewhere, is_browsing, problem_page, router
from provstore.server.console.visit import COOKIE

__all__ = ["COOKIE", "is_browsing", "problem_page", "router"]

for _module in iter_modules(pages.__path__):
    import_module(f"{pages.__name__}.{_module.name}")
router.routes.append(Elsewhere())
