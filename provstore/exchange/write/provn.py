"""PROV-N. Its prefixes come first and are known last, so all of it waits in the spool."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from provstore.exchange.records import ELEMENTS, KINDS, REFERENCE, TEXT, TIME, Attribute, Record
from provstore.exchange.write.spelling import Memo, Prefixes
from provstore.exchange.write.spool import Spool

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"})


class ProvN:
    def __init__(self, prefixes: Mapping[str, str]) -> None:
        self._prefixes = Prefixes(prefixes)
        self._names = self._prefixes.names
        self._attributes = Memo(self._attribute)
        self._spool: Spool[str | None] = Spool()

    def start(self) -> bytes:
        return b"document\n"

    def write(self, records: Iterable[Record]) -> bytes:
        lines: defaultdict[str | None, list[str]] = defaultdict(list)
        for record in records:
            lines[record.bundle].append(self._statement(record))
        for bundle, statements in lines.items():
            self._spool.add(bundle, "".join(statements).encode())
        return b""

    def _statement(self, record: Record) -> str:
        expected = KINDS[record.kind].arguments.values()
        parts = [
            "-" if not argument else argument if what == TIME else self._names[argument]
            for what, argument in zip(expected, record.arguments, strict=True)
        ]
        if record.attributes:
            parts.append(f"[{', '.join([self._attributes[one] for one in record.attributes])}]")
        if record.id and record.kind in ELEMENTS:
            parts.insert(0, self._names[record.id])
        elif record.id:
            parts[0] = f"{self._names[record.id]}; {parts[0]}"
        return f"  {record.kind}({', '.join(parts)})\n"

    def _attribute(self, attribute: Attribute) -> str:
        name, text, datatype = attribute
        if datatype == REFERENCE:
            return f"{self._names[name]}='{self._names[text]}'"
        is_typed = datatype != TEXT and not datatype.startswith("@")
        suffix = f" %% {self._names[datatype]}" if is_typed else datatype
        return f'{self._names[name]}="{text.translate(_ESCAPES)}"{suffix}'

    def finish(self) -> Iterator[bytes]:
        bundles = {bundle: self._names[bundle] for bundle in self._spool.parts() if bundle}
        yield "".join(
            f"  prefix {prefix} <{namespace}>\n"
            for namespace, prefix in self._prefixes.of_namespace.items()
            if prefix not in ("prov", "xsd")  # PROV-N forbids declaring these.
        ).encode()
        yield from self._spool.read(None)
        for bundle, name in bundles.items():
            yield f"bundle {name}\n".encode()
            yield from self._spool.read(bundle)
            yield b"endBundle\n"
        yield b"endDocument\n"
        self._spool.close()
