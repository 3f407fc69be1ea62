"""Reads Cypher as far as its words: where strings, comments and quoted names begin and end."""

import re
from functools import cache
from itertools import accumulate

from provstore.errors import QueryRefused

_ESCAPE = re.compile(r"\\\\|(?:\\u[0-9a-fA-F]{4})+")
_TOKEN = re.compile(
    r"""(?P<comment>//[^\r\n]*|/\*.*?(?:\*/|\Z))
      | (?P<string>'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?)
      | (?P<name>`[^`]*`?|\w+)
      | [!-~]""",
    re.VERBOSE | re.DOTALL,
)
_NESTS = dict.fromkeys([*"([{", "case"], 1) | dict.fromkeys([*")]}", "end"], -1)
_LONG_NUMBER = re.compile(r"\d{4,}")


def unescaped(text: str) -> str:
    r"""The text as Neo4j's parser sees it: `\uXXXX` is decoded first, even inside a keyword."""
    try:
        plain = _ESCAPE.sub(_decoded, text)
    except UnicodeError:
        plain = text
    if "\\u" in plain:
        raise QueryRefused(
            r"The query holds a `\u` that is not one plain Unicode escape.",
            remedy="Pass that text as a parameter.",
        )
    return plain


def words(text: str) -> str:
    """The `tokens` in lower case."""
    return tokens(text).casefold()


def tokens(text: str) -> str:
    """Names and punctuation, one space apart, without comments, and with `'` for each string."""
    found = (token for token in _TOKEN.finditer(text) if token.lastgroup != "comment")
    spelt = ("'" if token.lastgroup == "string" else token[0] for token in found)
    return " ".join(_unquoted(token) for token in spelt)


def nesting(spelt: str) -> int:
    """How deep the brackets and CASE expressions go in the `words` of a query."""
    return max(accumulate(_NESTS.get(word, 0) for word in spelt.split()), default=0)


@cache
def columns(text: str) -> list[str]:
    """The names in the last RETURN of one of provstore's own queries, which names every column."""
    found = tokens(text).split()
    depths = accumulate(_NESTS.get(token.casefold(), 0) for token in found)
    outermost = " ".join(token for token, depth in zip(found, depths, strict=True) if not depth)
    items = re.split(" (?:ORDER BY|LIMIT) ", outermost.rpartition("RETURN ")[2])[0]
    return [item.split()[-1] for item in items.split(" , ")]


def without_values(text: str) -> str:
    """The query without its strings, comments and long numbers: any may be a person's id."""

    def masked(token: re.Match[str]) -> str:
        if token.lastgroup == "comment":
            return ""
        return "'?'" if token.lastgroup == "string" else _LONG_NUMBER.sub("?", token[0])

    return _TOKEN.sub(masked, text).strip()


def _decoded(escape: re.Match[str]) -> str:
    if escape[0] == "\\\\":
        return escape[0]
    return bytes.fromhex(escape[0].replace("\\u", "")).decode("utf-16-be")


def _unquoted(token: str) -> str:
    if not token.startswith("`"):
        return token
    return " . ".join(re.sub(r"\W", "_", part) or "_" for part in token.strip("`").split("."))
