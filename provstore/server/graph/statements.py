"""Loads statements from `cypher/` by name. `{{area/name}}` in one stands for that file."""

import re
from functools import cache
from importlib.resources import files

FOLDER = files("provstore") / "cypher"

_COMMENT_LINE = re.compile(r"^\s*//.*\n", re.MULTILINE)
_INCLUDE = re.compile(r"\{\{([a-z_]+/\w+)\}\}")


@cache
def statement(name: str) -> str:
    # Servers from 2025 on may default to a later version of the language.
    return f"CYPHER 5\n{expanded(name)}"


def expanded(name: str) -> str:
    text = _COMMENT_LINE.sub("", (FOLDER / f"{name}.cypher").read_text("utf-8")).strip()
    return _INCLUDE.sub(lambda include: expanded(include[1]), text)
