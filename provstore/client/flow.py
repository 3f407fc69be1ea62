"""Operations written once, as generators that do no I/O, and run by either client.

An operation yields the effects that it needs and is sent each result. `Client` performs them
blocking and `AsyncClient` awaiting, so there are no sync and async twins to keep in step.
One operation uses another through its class: `yield from RecordCalls.derive(self, ...)`.
"""

import functools
import gc
from collections.abc import Callable, Coroutine, Generator, Mapping
from dataclasses import dataclass, field
from typing import Any, Concatenate, Generic, ParamSpec, TypeAlias, TypeVar, overload
from urllib.parse import quote, urlencode

from pydantic import BaseModel

from provstore.client.signatures import as_called

P = ParamSpec("P")
T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)


@dataclass(frozen=True, slots=True)
class Patience:
    """Seconds to wait: before asking whether the server is there, for that answer, and in all."""

    quiet: float
    probe: float
    longest: float


@dataclass(frozen=True, slots=True)
class Call:
    """An HTTP request. Its result is the reply's body, unless that is streamed.

    `open_stream` is called for each attempt, and gives the function that takes the body's parts.
    """

    method: str
    path: str
    body: bytes | None = None
    content_type: str = "application/json"
    headers: Mapping[str, str] = field(default_factory=dict)
    repeatable: bool = True
    open_stream: Callable[[], Callable[[bytes], object]] | None = None
    patience: Patience | None = None


@dataclass(frozen=True, slots=True)
class Pause:
    seconds: float


@dataclass(frozen=True, slots=True)
class Invoke:
    """A call to the user's own function; `AsyncClient` awaits what it returns, if it can."""

    function: Callable[[], Any]


Effect: TypeAlias = Call | Pause | Invoke
Flow: TypeAlias = Generator[Effect, Any, T]


class Blocking:
    def _run(self, flow: Flow[T]) -> T:
        raise NotImplementedError


class Awaiting:
    async def _run(self, flow: Flow[T]) -> T:
        raise NotImplementedError


class operation(Generic[P, T]):
    """Makes a flow a plain method of `Client` and a coroutine method of `AsyncClient`."""

    def __init__(self, flow: Callable[Concatenate[Any, P], Flow[T]]) -> None:
        self._flow = flow

        def blocking(client: Blocking, /, *args: P.args, **kwargs: P.kwargs) -> T:
            return client._run(flow(client, *args, **kwargs))

        async def awaiting(client: Awaiting, /, *args: P.args, **kwargs: P.kwargs) -> T:
            return await client._run(flow(client, *args, **kwargs))

        self._blocking = functools.wraps(flow)(blocking)
        self._awaiting = functools.wraps(flow)(awaiting)
        for method in (self._blocking, self._awaiting):
            vars(method)["__signature__"] = as_called(flow)

    @overload
    def __get__(self, client: None, owner: type) -> Callable[Concatenate[Any, P], Flow[T]]: ...
    @overload
    def __get__(self, client: Blocking, owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, client: Awaiting, owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, client: Blocking | Awaiting | None, owner: type) -> Any:
        if not issubclass(owner, Blocking | Awaiting):
            return self._flow
        method: Any = self._blocking if issubclass(owner, Blocking) else self._awaiting
        return method.__get__(client, owner)


def route(template: str, *ids: str, query: Mapping[str, Any] | None = None) -> str:
    """Fill a path's `{}` with ids, which may be IRIs, and add the parameters that are set."""
    path = template.format(*(quote(id_, safe="") for id_ in ids))
    given = {name: value for name, value in (query or {}).items() if value is not None}
    return f"{path}?{urlencode(given, doseq=True)}" if given else path


def get(path: str, reply: type[M]) -> Flow[M]:
    return parsed(reply.model_validate_json, (yield Call("GET", path)))


def post(
    path: str, request: BaseModel | None, reply: type[M], *, repeatable: bool = True
) -> Flow[M]:
    body = request.model_dump_json(exclude_none=True).encode() if request else None
    return parsed(
        reply.model_validate_json, (yield Call("POST", path, body, repeatable=repeatable))
    )


def parsed(parse: Callable[[bytes], T], body: bytes) -> T:
    """A reply holds no garbage, and looking for some would take longer than parsing a large one."""
    if not gc.isenabled():
        return parse(body)
    gc.disable()
    try:
        return parse(body)
    finally:
        gc.enable()
