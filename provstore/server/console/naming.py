"""People's own ids in place of pseudonyms, on every page that the privacy role opens.

A template asks for a name as it meets a pseudonym. `Visit.page` then looks up those that were
asked for, which is recorded, and renders again. So the record holds whom the page showed.
"""

from dataclasses import dataclass, field
from typing import Any

from provstore.model.access import Caller, Role
from provstore.server.keys import PSEUDONYM
from provstore.server.service.queries import names
from provstore.server.state import Store


@dataclass
class Names:
    typed: dict[str, str] = field(default_factory=dict)
    """The store has no name for an unknown or erased id, but the officer may just have typed it."""
    _known: dict[str, names.Known] = field(default_factory=dict)
    _wanted: set[str] = field(default_factory=set)
    _looked_up: set[str] = field(default_factory=set)

    def own(self, pseudonym: str) -> str | None:
        self._wanted.add(pseudonym)
        known = self._known.get(pseudonym)
        return (known and known.own_id) or self.typed.get(pseudonym)

    def is_erased(self, pseudonym: str) -> bool:
        return pseudonym in self._known and self._known[pseudonym].status == "ERASED"

    def within(self, value: Any) -> Any:
        """A text or list, with a name for each pseudonym that has one."""
        if isinstance(value, list):
            return [self.within(item) for item in value]
        if isinstance(value, str):
            return PSEUDONYM.sub(lambda found: self.own(found[0]) or found[0], value)
        return value

    async def learn(self, store: Store, caller: Caller, where: str) -> bool:
        """Whether there are names that the last rendering lacked."""
        if not (caller.has(Role.PRIVACY) and (new := self._wanted - self._looked_up)):
            return False
        self._looked_up |= new
        self._known |= (found := await names.reveal(store, caller, sorted(new), where))
        return bool(found)
