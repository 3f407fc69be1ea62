"""PROV-XML. A statement declares the namespaces that only it needs, so it can flow out at once."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from xml.sax.saxutils import escape as escape_markup
from xml.sax.saxutils import quoteattr

from provstore.exchange.names import ALIAS, escape
from provstore.exchange.records import KINDS, REFERENCE, TEXT, TIME, Attribute, Record
from provstore.exchange.vocabulary import LABEL, LOCATION, ROLE, TYPE, VALUE, XSD
from provstore.exchange.write.spelling import Memo, split
from provstore.exchange.write.spool import Spool

# The lookahead keeps the cut out of a percent escape: a namespace must itself be a URI.
_REVERSED_XML_NAME = re.compile(r"[A-Za-z0-9_.-]*[A-Za-z_](?!.?%)")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SCHEMA_ORDER = {name: rank for rank, name in enumerate((LABEL, LOCATION, ROLE, TYPE, VALUE))}


class ProvXml:
    def __init__(self, prefixes: Mapping[str, str]) -> None:
        self._given = {namespace: prefix for prefix, namespace in prefixes.items()}
        self._parts = Memo(_split)
        self._declared: dict[str, str] = {}
        self._spool: Spool[str] = Spool()

    def start(self) -> bytes:
        # In XML, the schema's namespace has no `#`.
        declared = {XSD[:-1] if iri == XSD else iri: name for iri, name in self._given.items()}
        declared[XSD[:-1] + "-instance"] = "xsi"
        root = f"<prov:document{_declarations(declared)}>"
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{root}\n'.encode()

    def write(self, records: Iterable[Record]) -> bytes:
        lines: defaultdict[str | None, list[str]] = defaultdict(list)
        for record in records:
            children = self._children(record)
            lines[record.bundle].append(
                f"{self._opening(record.kind, record.id)}{children}</prov:{record.kind}>\n"
            )
        for bundle, statements in lines.items():
            if bundle:
                self._spool.add(bundle, "".join(statements).encode())
        return "".join(lines[None]).encode()

    def _opening(self, tag: str, iri: str | None) -> str:
        identifier = f' prov:id="{self._name(iri)}"' if iri else ""
        declared, self._declared = self._declared, {}
        return f"<prov:{tag}{_declarations(declared)}{identifier}>"

    def _name(self, iri: str) -> str:
        namespace, local = self._parts[iri]
        prefix = self._given.get(namespace) or self._declared.setdefault(
            namespace, f"ns{len(self._declared) + 1}"
        )
        return f"{prefix}:{local}"

    def _children(self, record: Record) -> str:
        expected = KINDS[record.kind].arguments.items()
        arguments = [
            f"<prov:{name}>{value}</prov:{name}>"
            if what == TIME
            else f'<prov:{name} prov:ref="{self._name(value)}"/>'
            for (name, what), value in zip(expected, record.arguments, strict=True)
            if value
        ]
        ordered = sorted(record.attributes, key=lambda one: _SCHEMA_ORDER.get(one[0], 9))
        return "".join([*arguments, *map(self._attribute, ordered)])

    def _attribute(self, attribute: Attribute) -> str:
        name, text, datatype = attribute
        tag = self._name(name)
        if datatype == REFERENCE:
            return f'<{tag} xsi:type="xsd:QName">{self._name(text)}</{tag}>'
        if datatype.startswith("@"):
            mark = f' xml:lang="{datatype[1:]}"'
        else:
            mark = "" if datatype == TEXT else f' xsi:type="{self._name(datatype)}"'
        content = escape_markup(_NOT_IN_XML.sub("\ufffd", text), {"\r": "&#13;"})
        return f"<{tag}{mark}>{content}</{tag}>"

    def finish(self) -> Iterator[bytes]:
        for bundle in self._spool.parts():
            yield f"{self._opening('bundleContent', bundle)}\n".encode()
            yield from self._spool.read(bundle)
            yield b"</prov:bundleContent>\n"
        yield b"</prov:document>\n"
        self._spool.close()


def _split(iri: str) -> tuple[str, str]:
    namespace, local = split(iri, _REVERSED_XML_NAME)
    return (namespace, local) if local and namespace.isascii() else (ALIAS, f"_{escape(iri)}")


def _declarations(prefixes: Mapping[str, str]) -> str:
    return "".join(f" xmlns:{prefix}={quoteattr(iri)}" for iri, prefix in prefixes.items())
