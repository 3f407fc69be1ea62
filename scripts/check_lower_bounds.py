"""Fails unless each dependency is installed at exactly its lower bound.

One package can force another above its bound, and the tests would then prove nothing of that bound.
"""

import sys
from importlib.metadata import requires, version

from packaging.requirements import Requirement
from packaging.version import Version

untested = {
    f"{wanted.name} is at {version(wanted.name)}, above its bound of {bound.version}"
    for wanted in map(Requirement, requires("provstore"))
    if not wanted.marker or wanted.marker.evaluate({"extra": "dev"})
    for bound in wanted.specifier
    if bound.operator == ">=" and Version(version(wanted.name)) != Version(bound.version)
}
sys.exit("\n".join(sorted(untested)) or None)
