"""What PROV-JSON, PROV-N and PROV-XML share: statements by keyword, with named arguments."""

from collections.abc import Iterator, Sequence
from itertools import product

from provstore.errors import LimitExceeded
from provstore.exchange.read.source import Scope
from provstore.exchange.records import (
    KINDS,
    REFERENCE,
    SUBTYPES,
    TIME,
    UNQUALIFIED,
    Attribute,
    Record,
    relation,
)
from provstore.exchange.vocabulary import TYPE

# From PROV-Links and PROV-Dictionary: statements that are a dependency by another name.
READ_AS = {"mentionOf": "specializationOf", "hadDictionaryMember": "hadMember"}

_KIND = {kind: kind for kind in KINDS} | {word: kind for word, (kind, _) in SUBTYPES.items()}
_KIND |= READ_AS
# ProvToolbox's names for these three when they have an identifier or attributes.
_KIND |= {f"qualified{kind[0].upper()}{kind[1:]}": kind for kind in UNQUALIFIED}
_IS_TIME = {name: [what == TIME for what in k.arguments.values()] for name, k in KINDS.items()}

# For each keyword, the position of each argument, under every name that formats give it.
POSITIONS = {
    keyword: {name: position for position, name in enumerate(KINDS[kind].arguments)}
    for keyword, kind in _KIND.items()
}
for _keyword in ("derivedByInsertionFrom", "derivedByRemovalFrom"):
    POSITIONS[_keyword] = {"after": 0, "before": 1, "newDictionary": 0, "oldDictionary": 1}
POSITIONS["hadDictionaryMember"] = {"dictionary": 0, "entity": 1}


def statement(
    scope: Scope,
    keyword: str,
    name: str | None,
    arguments: Sequence[str | None],
    attributes: list[Attribute],
    bundle: str | None,
) -> Record:
    """`name` and `arguments` are still as the document spells them; some may be left off."""
    kind = _KIND[keyword]
    if keyword in SUBTYPES:
        attributes = [*attributes, (TYPE, SUBTYPES[keyword][1], REFERENCE)]
    elif keyword in READ_AS:
        scope.source.notes.add("read-as", keyword)
    is_time = _IS_TIME[kind]
    values = [
        (value if time else scope[value]) if value else None
        for value, time in zip(arguments, is_time, strict=False)
    ]
    values += [None] * (len(is_time) - len(values))
    iri = scope.relation_id(name) if KINDS[kind].required else name and scope[name]
    return Record(kind, iri, tuple(values), tuple(attributes), bundle)


def combinations(choices: Sequence[Sequence[str | None]]) -> Iterator[tuple[str | None, ...]]:
    """Arguments given several values each, such as a collection's members, one set at a time."""
    sizes = [len(values) or 1 for values in choices]
    for count, arguments in enumerate(product(*(values or [None] for values in choices))):
        if count > 4 * sum(sizes):
            raise LimitExceeded(
                "One statement gives many values for several of its arguments.",
                remedy="Nothing was written; give each relation an identifier of its own.",
            )
        yield arguments


def entries(scope: Scope, dictionary: Record, members: list[str]) -> Iterator[Record]:
    """The entities that a statement puts into a dictionary, as its members."""
    if collection := dictionary.arguments[0]:
        for member in members:
            yield relation("hadMember", collection, scope[member], dictionary.bundle)
