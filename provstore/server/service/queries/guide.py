"""The graph's labels, properties, relationships and recipes, as `guide.toml` has them."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, get_args

from provstore.model.queries import GraphGuide, PropertyKind


@cache
def describe() -> GraphGuide:
    """The same for every store, so it needs no role."""
    guide = tomllib.loads((files(__package__) / "guide.toml").read_text("utf-8"))
    for part in ("labels", "relationships"):
        guide[part] = [
            table | {"name": name, "properties": _properties(table)}
            for name, table in guide[part].items()
        ]
    return GraphGuide.model_validate(guide)


@cache
def properties() -> dict[str, dict[str, PropertyKind]]:
    """By the name of each public label and relationship type."""
    guide = describe()
    labels = {label.name: label.properties for label in guide.labels}
    return labels | {type_.name: type_.properties for type_ in guide.relationships}


def _properties(table: dict[str, Any]) -> dict[str, str]:
    return {name: kind for kind in get_args(PropertyKind) for name in table.get(kind, ())}
