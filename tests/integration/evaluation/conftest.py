import pytest

from provstore.demo.site import open_site


@pytest.fixture(scope="package")
def site():
    """On a Neo4j of its own, since any server on the same database adopts its connectors."""
    with open_site() as site:
        yield site
