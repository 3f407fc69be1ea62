"""The connectors that the server runs: those that the policy names, and those that it once did."""

from pathlib import Path

from pydantic import BaseModel

from provstore.model.policy import ConnectorSpec
from provstore.recall.connector import CLEARED_ELSEWHERE, Connector, open_connector


class PlacedConnector(BaseModel):
    """A connector's description, with the folder that its relative paths start from."""

    spec: ConnectorSpec
    base: Path

    @property
    def is_run_here(self) -> bool:
        return self.spec.kind not in CLEARED_ELSEWHERE


class Connectors:
    def __init__(self) -> None:
        self.current: dict[str, PlacedConnector] = {}
        self._opened: dict[str, Connector | None] = {}

    def without_sinks(self) -> "Connectors":
        """For another policy. What is open stays open, since some stores admit only one client."""
        other = Connectors()
        other._opened = self._opened
        return other

    @property
    def sinks(self) -> list[str]:
        """Those that the server clears itself."""
        return [name for name, placed in self.current.items() if placed.is_run_here]

    def check(self, placed: PlacedConnector) -> None:
        """Fails on a mistake in the options, though not on a store that is down."""
        if (key := placed.model_dump_json()) not in self._opened:
            self._opened[key] = open_connector(placed.spec, placed.base)

    def opened(self, placed: PlacedConnector) -> Connector:
        self.check(placed)
        connector = self._opened[placed.model_dump_json()]
        assert connector is not None
        return connector
