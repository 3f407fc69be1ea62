"""PROV-N, as tools write it: a name may hold spaces, `=`, parentheses and further colons."""

import re
from collections.abc import Iterator

from provstore.errors import InvalidDocument
from provstore.exchange.read.source import NESTING, Scope, Source, broken, too_deep
from provstore.exchange.read.statements import POSITIONS, READ_AS, entries, statement
from provstore.exchange.records import ELEMENTS, REFERENCE, Attribute, Record
from provstore.exchange.vocabulary import XSD

_TOKEN = re.compile(
    r'''(?:\s++|//[^\r\n]*+|/\*.*?\*/)*+
    (?: (?P<string>"""(?:[^"\\]++|\\.|"(?!""))*+"""|"(?:[^"\\]++|\\.)*+")
      | (?P<iri><[^<>\n]*+>)
      | (?P<quoted>'(?:[^'\\\n]++|\\.)*+')
      | (?P<mark>%%|[()\[\]{},;=])
      | (?P<word>(?!/\*)(?:[^\s()\[\]{},;="'<>\\%]++|\\.|%(?!%))++)
      | (?P<end>\Z)
      | (?P<stray>.) )''',
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPED = dict(zip("tnrbf\\\"'", "\t\n\r\b\f\\\"'", strict=True))
_SORTS = {"iri": "an IRI", "quoted": "a quoted name", "end": "the end of the file"}


def read(source: Source) -> Iterator[Record]:
    return _Parser(source).document()


def _name(text: str) -> str:
    return _ESCAPE.sub(r"\1", text) if "\\" in text else text


def _string(token: str) -> str:
    """A backslash that starts no escape stands for itself: older `prov` releases write it so."""
    quotes = 3 if token.startswith('"""') else 1
    return _ESCAPE.sub(lambda found: _ESCAPED.get(found[1], found[0]), token[quotes:-quotes])


class _Parser:
    """Recursive descent. `token` is the next token, of the sort `sort`, at `start`."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text()
        self.tokens = _TOKEN.finditer(self.text)
        self.token, self.sort, self.start = "", "", 0
        self.take()

    def take(self) -> str:
        taken = self.token
        if self.sort != "end":
            found = next(self.tokens)
            self.sort = found.lastgroup or "end"
            self.token, self.start = found[self.sort], found.start(self.sort)
        if self.sort == "stray":
            raise broken(self.line, f"`{self.token}` is out of place, or never closed")
        return taken

    @property
    def line(self) -> int:
        return self.text.count("\n", 0, self.start) + 1

    def unexpected(self, wanted: str) -> InvalidDocument:
        sort = _SORTS.get(self.sort, f"a {self.sort}")
        found = f"`{self.token}`" if self.sort == "mark" else sort
        return broken(self.line, f"expected {wanted}, and found {found}")

    def accept(self, token: str) -> bool:
        return self.token == token and bool(self.take())

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.unexpected(f"`{token}`")

    def take_a(self, sort: str, wanted: str) -> str:
        if self.sort != sort:
            raise self.unexpected(wanted)
        return self.take()

    def document(self) -> Iterator[Record]:
        """noWorkflow, like the specifications' examples, leaves out `document` and its end."""
        scope = Scope(self.source, {})
        if self.token in ("prefix", "default", *POSITIONS):
            yield from self.statements(scope, None, "")
            return
        self.expect("document")
        yield from self.statements(scope, None, "endDocument")
        self.take_a("end", "nothing after `endDocument`")

    def declarations(self, outer: Scope) -> Scope:
        prefixes = {}
        while self.token in ("prefix", "default"):
            prefix = self.take_a("word", "a prefix") if self.take() == "prefix" else ""
            namespace = self.take_a("iri", "an IRI in angle brackets")[1:-1]
            prefixes[prefix.removesuffix(":")] = namespace
        return outer.within(prefixes)

    def statements(self, scope: Scope, bundle: str | None, closing: str) -> Iterator[Record]:
        while self.token != closing:
            if self.token in ("prefix", "default"):
                scope = self.declarations(scope)
            elif bundle is None and self.accept("bundle"):
                name = _name(self.take_a("word", "the bundle's name"))
                inner = self.declarations(scope)
                yield from self.statements(inner, inner[name], "endBundle")
            else:
                keyword = self.take_a("word", f"a statement or `{closing or 'bundle'}`")
                yield from self.statement(scope, keyword.rpartition(":")[2], bundle)
        self.take()

    def statement(self, scope: Scope, keyword: str, bundle: str | None) -> Iterator[Record]:
        self.expect("(")
        if keyword not in POSITIONS:
            self.source.notes.add("unknown-statement", keyword)
            self.group()
            return
        name, arguments = None, [self.argument(scope)]
        if self.accept(";"):
            name, arguments = arguments[0], [self.argument(scope)]
        attributes: list[Attribute] = []
        members: list[str] = []
        while self.accept(","):
            if self.accept("["):
                attributes += self.attributes(scope)
            elif self.accept("{"):
                members = self.group()
            else:
                arguments.append(self.argument(scope))
        if keyword in ELEMENTS:
            name, *arguments = arguments
            if not name:
                raise broken(self.line, f"an {keyword} needs an identifier")
        if any(arguments[len(POSITIONS[keyword]) :]) and keyword not in READ_AS:
            raise broken(self.line, f"`{keyword}` has too many arguments")
        self.expect(")")
        yield (record := statement(scope, keyword, name, arguments, attributes, bundle))
        if members:
            yield from entries(scope, record, members)

    def argument(self, scope: Scope) -> str | None:
        if self.sort not in ("word", "iri"):
            return self.value(scope, "")[1]  # A dictionary's key.
        if self.sort == "iri":
            return self.take()[1:-1]
        text = self.loose_name(scope, ("(", "="), "`,` or `)`")
        return None if text == "-" else _name(text)

    def loose_name(self, scope: Scope, marks: tuple[str, ...], wanted: str) -> str:
        """Words and `marks` on one line. A second qualified name means that a mark is missing."""
        start, end, depth = self.start, self.start + len(self.take_a("word", "a name")), 0
        while self.sort == "word" or self.token in marks or (depth and self.token == ")"):
            prefix, colon, _ = self.token.partition(":")
            if (colon and prefix in scope.prefixes) or "\n" in self.text[end : self.start]:
                raise self.unexpected(wanted)
            depth += (self.token == "(") - (self.token == ")")
            end = self.start + len(self.take())
        if depth:
            raise self.unexpected("`)`")
        return self.text[start:end]

    def attributes(self, scope: Scope) -> Iterator[Attribute]:
        while not self.accept("]"):
            name = scope[_name(self.loose_name(scope, ("(",), "`=`"))]
            self.expect("=")
            yield self.value(scope, name)
            if self.token != "]":
                self.expect(",")

    def value(self, scope: Scope, name: str) -> Attribute:
        if self.sort in ("quoted", "iri"):
            return name, scope[_name(self.take()[1:-1])], REFERENCE
        if self.sort == "word":
            word = _name(self.take())
            if word.removeprefix("-").isdecimal():
                return name, word, XSD + "integer"
            return scope.attribute(name, word, "xsd:QName" if ":" in word else None)
        text = _string(self.take_a("string", "a name or a value"))
        language = self.take()[1:] if self.token.startswith("@") else None
        return scope.attribute(name, text, self.datatype(), language)

    def datatype(self) -> str | None:
        """ProvToolbox gives one after a language too."""
        if not self.accept("%%"):
            return None
        return self.take()[1:-1] if self.sort == "iri" else self.take_a("word", "a datatype")

    def group(self) -> list[str]:
        """Pass over an open bracket's content. Give the names that end its inner `(key, name)`."""
        depth, names, word = 1, [], None
        while depth:
            if self.sort == "end":
                raise self.unexpected("a closing bracket")
            if self.sort == "mark":
                depth += (self.token in "([{") - (self.token in ")]}")
            if depth > NESTING:
                raise too_deep(self.line)
            if self.token == ")" and word:
                names.append(_name(word))
            word = self.token if self.sort == "word" else None
            self.take()
        return names
