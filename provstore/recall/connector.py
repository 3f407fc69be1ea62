"""What a connector is, and how the policy's description of one becomes one."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from pydantic import ValidationError

from provstore.errors import InvalidPolicy
from provstore.model.base import first_mistake
from provstore.model.policy import ConnectorSpec, Policy
from provstore.model.tasks import Task

PLUGIN_GROUP = "provstore.connectors"
BUILT_IN = ("chroma", "files", "qdrant", "redis", "sql", "webhook")
# A person attests the first kind; an application runs the worker for the second.
CLEARED_ELSEWHERE = ("manual", "worker")

_EXTRAS = {"psycopg": "postgres", "pymysql": "mysql", "s3fs": "s3"}


@runtime_checkable
class Store(Protocol):
    """A store that can be read back. Neither method is ever given an empty list.

    It may also have `places`, `takes`, `inspect` and `timeout_seconds`: see docs/connectors.md.
    """

    def present(self, locators: Sequence[str], /) -> Collection[str]:
        """Those that can still be read. If it cannot tell, it raises."""

    def delete(self, locators: Sequence[str], /) -> object:
        """Delete exactly these. One that is not there is no error."""


@runtime_checkable
class Custodian(Protocol):
    """Someone else's system, which cannot be read and can only be asked."""

    def ask(self, tasks: Sequence[Task], /) -> Collection[str]:
        """Ask for these to be deleted; give the ids of the copies that it says are gone."""


Connector = Store | Custodian


class ConnectorError(Exception):
    """A failure whose text is shown. Of any other exception only the class is."""


class StoreFault(ConnectorError):
    """The store as a whole cannot be used, so trying fewer locators would not help."""


def places_of(connector: Connector) -> dict[str, str]:
    """A store that names no place is known by its class. Someone else's system has none."""
    if isinstance(connector, Custodian):
        return {}
    kind = type(connector)
    return dict(
        getattr(connector, "places", None) or {"": f"{kind.__module__}.{kind.__qualname__}"}
    )


def open_connector(spec: ConnectorSpec, base: Path) -> Connector | None:
    """Check the options and build the connector, without touching its store."""
    if spec.kind in CLEARED_ELSEWHERE:
        for key in spec.options:
            raise _mistake(spec, f"{key}: There is no such field.")
        return None
    try:
        return _factory(spec)(_with_variables(spec.options), base.absolute())
    except ValidationError as error:
        mistake = first_mistake(error.errors(include_input=False))
        raise _mistake(spec, ": ".join(filter(None, [mistake.field, mistake.detail]))) from None
    except ConnectorError as error:
        raise _mistake(spec, str(error)) from None
    except ImportError as error:
        extra = _EXTRAS.get(error.name or "", spec.kind)
        wanted = f"'provstore[{extra}]'" if spec.kind in BUILT_IN else "that library"
        raise InvalidPolicy(
            f"The `{spec.kind}` connector needs `{error.name}`, which is not installed.",
            remedy=f"Install it: pip install {wanted}",
        ) from None


def checked_policy(file: Path) -> Policy:
    """The policy, once its connectors' options and its variables are known to be right too."""
    policy, mistakes = Policy.read(file), ""
    for name, sink in policy.sinks.items():
        try:
            if sink.connector:
                open_connector(sink.connector, file.resolve().parent)
        except InvalidPolicy as error:
            mistakes += f"\n  sinks.{name}.connector: {error}"
    try:
        if policy.notifications:
            policy.notifications.endpoint()
    except InvalidPolicy as error:
        mistakes += f"\n  {error}"
    if mistakes:
        raise InvalidPolicy(f"The policy has mistakes:{mistakes}", remedy="")
    return policy


def _factory(spec: ConnectorSpec) -> Callable[[dict[str, Any], Path], Connector]:
    known = {entry.name: entry for entry in entry_points(group=PLUGIN_GROUP)} | {
        kind: EntryPoint(kind, f"provstore.recall.connectors.{kind}:connect", PLUGIN_GROUP)
        for kind in BUILT_IN
    }
    if spec.kind not in known:
        kinds = ", ".join(sorted([*known, *CLEARED_ELSEWHERE]))
        raise _mistake(spec, f"kind: There is no such kind; there are: {kinds}.")
    factory: Callable[[dict[str, Any], Path], Connector] = known[spec.kind].load()
    return factory


def _with_variables(value: Any) -> Any:
    """Replace each `${NAME}` by that environment variable, which keeps secrets out of the file."""
    if isinstance(value, dict):
        return {key: _with_variables(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_with_variables(inner) for inner in value]
    return re.sub(r"\$\{(\w+)\}", _variable, value) if isinstance(value, str) else value


def _variable(match: re.Match[str]) -> str:
    if not os.environ.get(match[1]):
        raise ConnectorError(f"The environment variable {match[1]} is not set.")
    return os.environ[match[1]]


def _mistake(spec: ConnectorSpec, cause: str) -> InvalidPolicy:
    return InvalidPolicy(
        f"Connector `{spec.kind}`: {cause}", remedy="docs/connectors.md lists each kind's options."
    )
