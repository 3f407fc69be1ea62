"""Who may open each page. The same entry guards the page and decides whether links lead to it."""

from collections.abc import Callable
from dataclasses import dataclass

from provstore.errors import Forbidden
from provstore.model.access import Caller, Role
from provstore.model.policy import Policy

Condition = Callable[[Policy, Caller], object]


@dataclass(frozen=True)
class Access:
    roles: tuple[Role, ...]
    """Any one of them; with none, anyone who has signed in."""
    condition: Condition | None = None
    """For a page that is of use only under some policies."""

    def allows(self, policy: Policy, caller: Caller) -> bool:
        has_role = not self.roles or caller.has(*self.roles)
        return has_role and (self.condition is None or bool(self.condition(policy, caller)))

    def require(self, policy: Policy, caller: Caller) -> None:
        if self.roles:
            caller.require(*self.roles)
        if not self.allows(policy, caller):
            raise Forbidden("The policy in force gives you nothing to do here.", remedy="")


ACCESS: dict[str, Access] = {}
