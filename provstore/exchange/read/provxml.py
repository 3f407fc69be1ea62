"""PROV-XML. A document type declaration is refused, so no entity is expanded or fetched."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

from lxml import etree

from provstore.exchange.read.source import Scope, Source, broken, too_deep
from provstore.exchange.read.statements import POSITIONS, combinations, entries, statement
from provstore.exchange.records import ELEMENTS, KINDS, REFERENCE, Attribute, Record
from provstore.exchange.vocabulary import PROV, TYPE

_IN_PROV = f"{{{PROV}}}"
_DOCUMENT, _BUNDLE, _ID, _REF, _ENTRY = (
    _IN_PROV + name for name in ("document", "bundleContent", "id", "ref", "keyEntityPair")
)
_XSI_TYPE = "{http://www.w3.org/2001/XMLSchema-instance}type"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"


def read(source: Source) -> Iterator[Record]:
    try:
        yield from _Reader(source).records()
    except etree.XMLSyntaxError as error:
        if error.msg.startswith("Excessive depth"):
            raise too_deep(error.lineno) from None
        raise broken(error.lineno, f"this is not XML ({error.msg.split(', line')[0]})") from None


def _keyword(node: Any) -> str:
    return str(node.tag.removeprefix(_IN_PROV))


def _is_container(node: Any) -> bool:
    # Early drafts, and tools that follow them, put a bundle's statements in `prov:bundle`.
    return node.tag in (_DOCUMENT, _BUNDLE) or (
        node.tag == _IN_PROV + "bundle"
        and any(_ID in child.attrib or _keyword(child) in KINDS for child in node)
    )


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.scopes: dict[tuple[tuple[str | None, str], ...], Scope] = {}

    def records(self) -> Iterator[Record]:
        events: Any = etree.iterparse(
            BytesIO(self.source.data),
            resolve_entities=False,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
        )
        root = None
        for _, node in events:
            root = self.checked_root(node) if root is None else root
            if node.getparent() is root:
                yield from self.content(node, None)
                node.clear()

    def checked_root(self, node: Any) -> Any:
        tree = node.getroottree()
        if tree.docinfo.doctype:
            raise broken(None, "PROV-XML takes no DOCTYPE declaration")
        if tree.getroot().tag != _DOCUMENT:
            raise broken(tree.getroot().sourceline, "the root element must be `prov:document`")
        return tree.getroot()

    def scope(self, node: Any) -> Scope:
        declared = tuple(node.nsmap.items())
        if declared not in self.scopes:
            prefixes = {prefix or "": namespace for prefix, namespace in declared}
            self.scopes[declared] = Scope(self.source, prefixes)
        return self.scopes[declared]

    def content(self, node: Any, bundle: str | None) -> Iterator[Record]:
        keyword = _keyword(node)
        if _is_container(node):
            inner = self.scope(node)[node.get(_ID)] if node.get(_ID) else bundle
            for child in node:
                yield from self.content(child, inner)
        elif keyword in POSITIONS:
            yield from self.statement(node, keyword, bundle)
        else:
            self.source.notes.add("unknown-statement", keyword)

    def statement(self, node: Any, keyword: str, bundle: str | None) -> Iterator[Record]:
        if keyword in ELEMENTS and not node.get(_ID):
            raise broken(node.sourceline, f"an {keyword} needs a `prov:id`")
        scope, positions = self.scope(node), POSITIONS[keyword]
        arguments: list[list[str]] = [[] for _ in positions]
        attributes = list(self.own_attributes(node))
        members = []
        for child in node:
            position = positions.get(_keyword(child))
            if position is not None:
                # ProvToolbox wraps a collection's members in a further element.
                wrapped = [part for part in child if part.get(_REF) and not child.attrib]
                arguments[position] += [self.argument(scope, one) for one in wrapped or [child]]
            elif child.tag == _ENTRY:
                members += [self.argument(scope, part) for part in child if part.get(_REF)]
            else:
                attributes.append(self.attribute(child))
        for chosen in combinations(arguments):
            record = statement(scope, keyword, node.get(_ID), chosen, attributes, bundle)
            if keyword != "hadDictionaryMember" or not members:
                yield record
        if members:
            yield from entries(scope, record, members)

    def argument(self, outer: Scope, node: Any) -> str:
        name: str | None = node.get(_REF) or node.get(_ID)
        if name is None:
            return str(node.text or "").strip()
        # The element may declare prefixes of its own, so teach the statement's scope the answer.
        iri = self.scope(node)[name]
        outer[f"<{iri}>"] = iri
        return f"<{iri}>"

    def own_attributes(self, node: Any) -> Iterator[Attribute]:
        for name, text in node.items():
            if name == _XSI_TYPE:
                yield TYPE, self.scope(node)[text], REFERENCE
            elif name != _ID:
                yield self.scope(node).attribute(self.tag_iri(name), text)

    def attribute(self, node: Any) -> Attribute:
        name, scope = self.tag_iri(node.tag), self.scope(node)
        if node.get(_REF):
            return name, scope[node.get(_REF)], REFERENCE
        text = "".join(node.itertext())
        return scope.attribute(name, text, node.get(_XSI_TYPE), node.get(_LANGUAGE))

    def tag_iri(self, tag: str) -> str:
        return self.source.iri(tag.removeprefix("{").replace("}", "", 1))
