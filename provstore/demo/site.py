"""A throw-away provstore under the desk's policy, with the stores that its connectors name."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from provstore.demo.stores import Shelf, open_stores
from provstore.launch.local import LocalStore, local

PURPOSE = "complaint-investigation"
POLICY_TEXT = (files("provstore.demo") / "policy.toml").read_text("utf-8")

PERSONAL: dict[str, Any] = {
    "sensitivity": "PERSONAL",
    "purposes": [PURPOSE],
    "allowed_sinks": ["complaints-desk"],
    "retention_days": 90,
}
PUBLISHED: dict[str, Any] = {
    "sensitivity": "PUBLIC",
    "integrity": "VERIFIED",
    "purposes": ["*"],
    "allowed_sinks": ["*"],
}


@dataclass(frozen=True)
class Site:
    store: LocalStore
    shelves: dict[str, Shelf]
    folder: Path


@contextmanager
def open_site(**settings: Any) -> Iterator[Site]:
    """`settings` are those of `provstore.local`."""
    with tempfile.TemporaryDirectory(prefix="provstore-desk-") as name:
        folder = Path(name)
        shelves = open_stores(folder)
        policy = folder / "policy.toml"
        policy.write_text(POLICY_TEXT, "utf-8")
        settings.setdefault("upkeep_seconds", 0.5)  # so that an expiry is seen at once
        with local(policy, throw_away=not settings.get("data_dir"), **settings) as store:
            yield Site(store, shelves, folder)
