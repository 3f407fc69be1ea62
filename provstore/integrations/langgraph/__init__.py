"""Governed wrappers for LangGraph's long-term memory and checkpoints."""

from provstore.integrations.langgraph.checkpoints import GovernedCheckpointer
from provstore.integrations.langgraph.memories import Labelled, Memory
from provstore.integrations.langgraph.store import GovernedStore

__all__ = ["GovernedCheckpointer", "GovernedStore", "Labelled", "Memory"]
