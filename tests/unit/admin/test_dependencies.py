import tomllib
from itertools import chain
from pathlib import Path

ROOT = Path(__file__).parents[3]


def requirements(folder):
    project = tomllib.loads((ROOT / folder / "pyproject.toml").read_text())["project"]
    listed = chain(project["dependencies"], *project["optional-dependencies"].values())
    return {each for each in listed if not each.startswith("provstore[")}


def test_every_dependency_has_a_lower_bound():
    assert [each for each in requirements(".") if ">=" not in each] == []


def test_the_thin_client_has_the_bounds_that_are_tested():
    assert requirements("packaging/client") <= requirements(".")
