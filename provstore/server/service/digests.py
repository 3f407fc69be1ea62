"""Tells a repeated request from another request under the same id."""

import hashlib
from typing import Any

import orjson


def digest(*parts: Any) -> int:
    """Give it pseudonyms and hashes only: it is stored, and it is not keyed."""
    content = orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), signed=True)
