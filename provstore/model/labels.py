"""The words that labels are made of. The rule that combines labels is in `cypher/rules/`."""

from enum import StrEnum
from typing import Annotated, Self

from pydantic import AfterValidator, Field

from provstore.model import limits
from provstore.model.base import Name

ANY = "*"
# With more subjects than this, an envelope is only marked as having many.
LISTED_SUBJECTS = 32


class _Word(StrEnum):
    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        return cls.__members__.get(value.strip().upper()) if isinstance(value, str) else None

    @property
    def rank(self) -> int:
        """The position among its kind, lowest first."""
        return list(type(self)).index(self)

    def __repr__(self) -> str:
        return repr(self.value)


class Sensitivity(_Word):
    PUBLIC = "PUBLIC"
    INTERNAL = "INTERNAL"
    PERSONAL = "PERSONAL"
    RESTRICTED = "RESTRICTED"


class Integrity(_Word):
    UNTRUSTED = "UNTRUSTED"
    ASSERTED = "ASSERTED"
    VERIFIED = "VERIFIED"


class Status(_Word):
    ACTIVE = "ACTIVE"
    RESTRICTED_USE = "RESTRICTED_USE"
    REVOKED = "REVOKED"
    ERASED = "ERASED"


def _as_set(names: list[str]) -> list[str]:
    if ANY in names and len(set(names)) > 1:
        raise ValueError('"*" means any, so it cannot stand beside other names')
    return sorted(set(names))


# Empty means none; only ["*"] means any.
NameSet = Annotated[list[Name], Field(max_length=limits.LABEL_VALUES), AfterValidator(_as_set)]
