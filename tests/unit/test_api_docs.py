"""docs/api.md must not drift from the errors, limits and routes that it lists."""

from pathlib import Path

from provstore import errors
from provstore.model import limits
from tests.integration.api.routes import ANYONE, READERS, ROUTES

PAGE = (Path(__file__).parents[2] / "docs" / "api.md").read_text("utf-8")


def test_every_error_is_listed():
    for kind in set(errors.ProvstoreError.__subclasses__()) - {
        errors.SetupError,
        errors.NotReleased,
    }:
        if kind.__module__ == errors.__name__:
            assert f"| `{kind.code}` | {kind.status} | `{kind.__name__}` |" in PAGE


def test_every_limit_is_listed():
    for name, value in vars(limits).items():
        if name.isupper():
            written = f"{value // 2**20} MiB" if name.endswith("BYTES") else f"{value:,}"
            assert f"| {written} |" in PAGE, name


def test_every_route_is_listed_with_its_roles():
    for name, route in ROUTES.items():
        roles = ", ".join(f"`{role}`" for role in sorted(route.roles or ["admin"]))
        who = "any" if route.roles == ANYONE else "readers" if route.roles == READERS else roles
        assert f"| `{name}` | {who} |" in PAGE
