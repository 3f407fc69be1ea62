"""What every service works with. Nothing here outlives the process or differs between servers."""

import asyncio
from dataclasses import dataclass, field

from provstore.model.access import Caller
from provstore.model.policy import Policy
from provstore.server.connectors import Connectors
from provstore.server.graph.connection import Graph
from provstore.server.journal_file import Entry
from provstore.server.keys import Keys
from provstore.server.shared_commits import SharedCommits
from provstore.settings import Settings


@dataclass
class Store:
    settings: Settings
    graph: Graph
    keys: Keys
    policy: Policy
    warnings: list[str] = field(default_factory=list)
    # Not handed on to the store of the next policy, so that no commit mixes two policies.
    commits: SharedCommits = field(default_factory=SharedCommits, init=False)
    known_tokens: dict[str, tuple[float, asyncio.Task[Caller]]] = field(default_factory=dict)
    # Set whenever there may be a copy to delete, so that workers need not wait for their next look.
    work_is_due: asyncio.Event = field(default_factory=asyncio.Event)
    connectors: Connectors = field(default_factory=Connectors)
    noted_places: set[tuple[str, ...]] = field(default_factory=set)
    journal_id: str = ""
    # Journal entries whose commit failed, or may have. They are carried out all the same.
    doubtful_entries: list[Entry] = field(default_factory=list)
