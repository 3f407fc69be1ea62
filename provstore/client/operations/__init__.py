"""Everything that a client can do, one area to a module."""

from provstore.client.operations.administration import Administration
from provstore.client.operations.console import Console
from provstore.client.operations.decisions import Deciding
from provstore.client.operations.exchange import Exchange
from provstore.client.operations.lineage import Lineage
from provstore.client.operations.projection import Projection
from provstore.client.operations.queries import Queries
from provstore.client.operations.recall import Recall
from provstore.client.operations.recording import Recording
from provstore.client.operations.scopes import Scopes


class Operations(
    Administration,
    Console,
    Deciding,
    Exchange,
    Lineage,
    Projection,
    Queries,
    Recall,
    Recording,
    Scopes,
):
    pass
