"""Loads the policy, and keeps each version of it in the graph."""

import asyncio

from provstore.errors import InvalidPolicy
from provstore.model.access import Caller, Role
from provstore.model.policy import ComparisonRequest, Policy, Sink
from provstore.server.connectors import PlacedConnector
from provstore.server.graph.connection import Row
from provstore.server.state import Store
from provstore.settings import Settings

NO_POLICY = "No policy is loaded, so there is no sink to decide for. See `provstore init`."


def load(settings: Settings) -> Policy:
    policy = Policy() if settings.policy is None else Policy.read(settings.policy)
    if policy.notifications:
        policy.notifications.endpoint()
    return policy


async def keep(store: Store) -> None:
    if store.settings.policy is None:
        store.warnings.append(NO_POLICY)
    await store.graph.run(
        "schema/write_policy",
        version=store.policy.version,
        document=store.policy.without_connector_options().model_dump_json(),
        sinks=[_properties(store, name, sink) for name, sink in store.policy.sinks.items()],
    )


async def open_connectors(store: Store) -> None:
    connectors = store.connectors
    # A sink that has left the policy may still hold copies, and they must still be reached.
    for row in await store.graph.run("sweeps/tasks/former_sinks"):
        if former := await former_connector(store, row["sink"], row["policy_version"]):
            connectors.current[row["sink"]] = former
    for name, sink in store.policy.sinks.items():
        if placed := placed_connector(store, sink):
            connectors.current[name] = placed
            try:
                await asyncio.to_thread(connectors.check, placed)  # it may import a large library
            except InvalidPolicy as error:
                field = f"sinks.{name}"
                raise InvalidPolicy(error.detail, remedy=error.remedy, field=field) from None


async def former_connector(store: Store, sink: str, policy_version: str) -> PlacedConnector | None:
    (row,) = await store.graph.run(
        "sweeps/tasks/former_connector", sink=sink, policy_version=policy_version
    )
    if row["encrypted_connector"] is None:
        return None
    return PlacedConnector.model_validate_json(store.keys.decrypt(row["encrypted_connector"]))


async def compare(store: Store, caller: Caller, request: ComparisonRequest) -> Row:
    """Shaped as `Comparison`. Nothing is written, and the policy in force stays."""
    caller.require(Role.PRIVACY)
    changes = await store.graph.run(
        "decisions/compare_policy",
        tenant=caller.tenant,
        since=request.since and request.since.isoformat(),
        sinks={name: sink_properties(name, sink) for name, sink in request.policy.sinks.items()},
    )
    return {"changes": changes}


def placed_connector(store: Store, sink: Sink) -> PlacedConnector | None:
    if sink.connector is None or store.settings.policy is None:
        return None
    return PlacedConnector(spec=sink.connector, base=store.settings.policy.resolve().parent)


def sink_properties(name: str, sink: Sink) -> Row:
    """A sink as its node has it, and as `rules/_decide` takes it."""
    kind = sink.connector and sink.connector.kind
    return sink.model_dump(mode="json") | {"name": name, "connector": kind}


def _properties(store: Store, name: str, sink: Sink) -> Row:
    # Kept so that copies can still be reached after the policy has moved on.
    placed = placed_connector(store, sink)
    encrypted = store.keys.encrypt(placed.model_dump_json()) if placed else None
    place = _place(store, placed) if placed else None
    return sink_properties(name, sink) | {"encrypted_connector": encrypted, "place": place}


def _place(store: Store, placed: PlacedConnector) -> str | None:
    """Names the one store that the server clears for every tenant, if the sink has one."""
    if not placed.is_run_here:
        return None
    where = placed.model_dump_json(exclude={"spec": {"timeout_seconds"}})
    return store.keys.derive("place", where)[:8].hex()
