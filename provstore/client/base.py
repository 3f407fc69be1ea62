"""What both clients are made of."""

from provstore.areas import SMALL_API
from provstore.client.connection import Connection
from provstore.client.operations.admin import AdminCalls
from provstore.client.operations.decisions.cache import CacheCalls
from provstore.client.operations.decisions.decide import DecisionCalls
from provstore.client.operations.decisions.judge import JudgeCalls
from provstore.client.operations.decisions.samples import SampleCalls
from provstore.client.operations.decisions.scan import ScanCalls
from provstore.client.operations.decisions.views import ViewCalls
from provstore.client.operations.envelopes.lineage import LineageCalls
from provstore.client.operations.envelopes.record import RecordCalls
from provstore.client.operations.exchange import ExchangeCalls
from provstore.client.operations.queries import QueryCalls
from provstore.client.operations.sweeps.connectors import ConnectorCalls
from provstore.client.operations.sweeps.lifecycle import SweepCalls
from provstore.client.operations.sweeps.people import PeopleCalls
from provstore.client.operations.sweeps.requests import RequestCalls
from provstore.client.operations.sweeps.worker import WorkerCalls
from provstore.client.scope.calls import ScopeCalls
from provstore.client.scope.reading import ReadingCalls


class BaseClient(
    RecordCalls,
    LineageCalls,
    SweepCalls,
    PeopleCalls,
    RequestCalls,
    ExchangeCalls,
    QueryCalls,
    ScopeCalls,
    DecisionCalls,
    ReadingCalls,
    ViewCalls,
    JudgeCalls,
    CacheCalls,
    SampleCalls,
    ScanCalls,
    ConnectorCalls,
    WorkerCalls,
    AdminCalls,
):
    """`help` lists the methods in the order of these classes."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.url, self.token = connection.address.url, connection.address.token

    def __init_subclass__(cls) -> None:
        summaries = [
            f"    {name:12} {getattr(cls, name).__doc__.splitlines()[0]}"
            for name, _, _ in SMALL_API
            if getattr(cls, name).__doc__  # `python -OO` strips them
        ]
        cls.__doc__ = "\n".join([cls.__doc__ or "", "", "Start with these calls:", *summaries])
