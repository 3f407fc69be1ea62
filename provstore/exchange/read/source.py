"""A document being read: its bytes, its limits, and the IRIs that its names stand for."""

import json
import re
from collections.abc import Mapping
from itertools import accumulate
from typing import Any
from urllib.parse import quote

import orjson

from provstore.errors import InvalidDocument, LimitExceeded
from provstore.exchange.names import ALIAS, digest, is_iri, unescape
from provstore.exchange.notes import Notes
from provstore.exchange.records import REFERENCE, TEXT, Attribute
from provstore.exchange.vocabulary import ASSUMED_PREFIXES, PROV, XSD
from provstore.model.exchange import check_size

NESTING = 256

_JSON_BRACKETS = re.compile(
    r'(?:[^"\[\]{}]++|"(?:[^"\\]++|\\.)*+"?)*+(?:([\[{])|([\]}])|\Z)', re.DOTALL
)
_JSON_ESCAPES = re.compile(rb"\\.", re.DOTALL)
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_LEVEL_CHANGES = dict.fromkeys(b"[{", 1) | dict.fromkeys(b"]}", -1)
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_NOT_IN_IRI = re.compile(r"""[\x00-\x20\x7f-\x9f<>"{}|\\^`\[\]#]|%(?![0-9A-Fa-f]{2})""")
# ProvToolbox leaves PROV-N's escapes in the names that it writes in other formats.
_NAME_ESCAPE = re.compile(r"\\(?=[=',:;\[\]()])")
_NAME_TYPES = {XSD + "QName", PROV + "QUALIFIED_NAME", PROV + "QualifiedName"}
_TEXT_TYPES = {XSD + "string", PROV + "InternationalizedString"}
_LANGUAGE = re.compile(r"[A-Za-z]{1,8}(-[A-Za-z0-9]{1,8})*")


def broken(line: int | None, cause: str) -> InvalidDocument:
    return InvalidDocument(f"{f'Line {line}' if line else 'The document'}: {cause.rstrip('.')}.")


def too_deep(line: int | None) -> LimitExceeded:
    return LimitExceeded(
        f"Line {line}: the document nests more than {NESTING} levels deep.",
        remedy="Nothing was written; give the nested parts names of their own.",
    )


def check_nesting(text: str, brackets: re.Pattern[str]) -> None:
    """`brackets` skips to the next bracket: its first group opens a level, its second closes."""
    depth = 0
    for found in brackets.finditer(text):
        depth += 1 if found.lastindex == 1 else -1
        if depth > NESTING:
            raise too_deep(text.count("\n", 0, found.end()) + 1)


def _json_depth(data: bytes) -> int:
    """Far quicker than `check_nesting`, which is then needed only to name the line."""
    structure = _JSON_ESCAPES.sub(b"", data).translate(None, _NOT_STRUCTURE).replace(b'""', b"")
    outside_strings = b"".join(structure.split(b'"')[::2])
    return max(accumulate(map(_LEVEL_CHANGES.__getitem__, outside_strings)), default=0)


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def literal(name: str, text: str, datatype: str, language: str | None) -> Attribute:
    if language and _LANGUAGE.fullmatch(language):
        return name, text, "@" + language.lower()
    return name, text, TEXT if datatype in _TEXT_TYPES else datatype


def _quoted(found: re.Match[str]) -> str:
    return quote(found[0])


def _keeping_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    merged = dict(pairs)
    if len(merged) < len(pairs):
        groups: dict[str, list[Any]] = {}
        for key, value in pairs:
            groups.setdefault(key, []).append(value)
        for key, values in groups.items():
            if len(values) > 1:
                merged[key] = [item for value in values for item in listed(value)]
    return merged


class Source:
    """`disguises` gives the IRI to use in place of each subject's own id."""

    def __init__(
        self, data: bytes, notes: Notes, disguises: Mapping[str, str] | None = None
    ) -> None:
        check_size(len(data))
        self.data = data
        self.notes = notes
        self.disguises = disguises or {}
        # Named after the content, so that the same file twice gives the same names.
        self.base = f"provstore://file-{digest(data)}/"
        self.prefixes = dict(ASSUMED_PREFIXES)

    def text(self) -> str:
        try:
            return self.data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = self.data.count(b"\n", 0, error.start) + 1
            raise broken(line, "this is not UTF-8 text") from None

    def json(self) -> Any:
        """A key that an object repeats keeps all its values, as a list."""
        text = self.text()
        if _json_depth(self.data) > NESTING:
            check_nesting(text, _JSON_BRACKETS)
        try:
            if _SURROGATE.search(text):
                orjson.loads(text)  # Unlike `json`, it refuses half of a surrogate pair.
            return json.loads(text, object_pairs_hook=_keeping_repeats)
        except json.JSONDecodeError as error:
            raise broken(error.lineno, f"this is not JSON ({error.msg})") from None
        except ValueError:
            raise broken(None, "a number has too many digits") from None

    def iri(self, text: str) -> str:
        """Make a valid, absolute IRI of what the document gives as one."""
        if text.startswith(ALIAS):
            text = unescape(text[len(ALIAS) + 1 :])
        if disguise := self.disguises.get(text.removeprefix("mailto:")) or self.disguises.get(text):
            self.notes.add("subject-disguised", disguise)
            return disguise
        if text.startswith(self.base):
            self.notes.add("file-scoped-name", text[len(self.base) :])
        if is_iri(text):
            return text
        start, hash_, fragment = text.partition("#")
        escaped = _NOT_IN_IRI.sub(_quoted, start) + hash_ + _NOT_IN_IRI.sub(_quoted, fragment)
        if is_iri(escaped):
            self.notes.add("escaped-iri", escaped)
            return escaped
        return self.iri(self.base + quote(text))


class Scope(dict[str, str]):
    """Maps qualified names to IRIs under one set of prefixes. The default's prefix is ''."""

    def __init__(self, source: Source, prefixes: Mapping[str, str]) -> None:
        self.source = source
        self.prefixes = {
            prefix: f"{namespace}#" if f"{namespace}#" in (XSD, PROV) else namespace
            for prefix, namespace in (ASSUMED_PREFIXES | dict(prefixes)).items()
        }
        source.prefixes.update(self.prefixes)

    def within(self, prefixes: Mapping[str, str]) -> "Scope":
        return Scope(self.source, self.prefixes | dict(prefixes))

    def __missing__(self, name: str) -> str:
        iri = self[name] = self.source.iri(self._expanded(name.strip()))
        return iri

    def _expanded(self, name: str) -> str:
        name = _NAME_ESCAPE.sub("", name) if "\\" in name else name
        prefix, colon, local = name.partition(":")
        if not colon:
            return self.prefixes.get("", self.source.base) + name
        if prefix in self.prefixes:
            return self.prefixes[prefix] + local
        if prefix == "_":
            return f"{self.source.base}blank/{local}"
        if not local.startswith("//") and prefix != "urn":
            self.source.notes.add("undeclared-prefix", prefix)
        return name

    def relation_id(self, name: str | None) -> str | None:
        return self[name] if name and not name.startswith("_:") else None

    def attribute(
        self, name: str, text: str, datatype: str | None = None, language: str | None = None
    ) -> Attribute:
        """`name` is an IRI already; `datatype` is still a qualified name."""
        datatype = self[datatype] if datatype else TEXT
        if datatype in _NAME_TYPES:
            return name, self[text], REFERENCE
        return literal(name, text, datatype, language)
