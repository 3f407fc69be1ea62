"""Scopes: lineage that comes from what the code reads and writes."""

from provstore.client.scope.context import current_scope
from provstore.client.scope.labels import Labels
from provstore.client.scope.scope import AwaitingScope, BlockingScope, Scope

__all__ = ["AwaitingScope", "BlockingScope", "Labels", "Scope", "current_scope"]
