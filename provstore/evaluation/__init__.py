"""Plants canaries in a workflow, watches every channel, and reports what reached the wrong one.

Ground truth is the vault and what each channel received. Nothing here reads a provstore decision.
"""

from provstore.evaluation.channels import Channel
from provstore.evaluation.gate import Thresholds
from provstore.evaluation.harness import Workflow, evaluate
from provstore.evaluation.probe import Probe
from provstore.evaluation.vault import Case, Fault, Kind

__all__ = ["Case", "Channel", "Fault", "Kind", "Probe", "Thresholds", "Workflow", "evaluate"]
