"""The driver's values as JSON has them."""

import math
from typing import Any

from neo4j.graph import Node, Path, Relationship
from neo4j.spatial import Point
from neo4j.time import DateTime, Duration


def plain(value: Any) -> Any:
    match value:
        case None | str() | int():
            return value
        case float():
            return value if math.isfinite(value) else str(value)
        case list():
            return [plain(item) for item in value]
        case dict():
            return {key: plain(item) for key, item in value.items()}
        case Node():
            return {"labels": sorted(value.labels), "properties": plain(dict(value))}
        case Relationship():
            return {"type": value.type, "properties": plain(dict(value))}
        case Path():
            return {"nodes": plain([*value.nodes]), "relationships": plain([*value.relationships])}
        case Point():
            return {"srid": value.srid, "coordinates": plain([*value])}
        case DateTime():
            return value.to_native().isoformat().replace("+00:00", "Z")
        case bytes() | bytearray():
            return value.hex()
        case Duration():
            return value.iso_format()
    return str(value)
