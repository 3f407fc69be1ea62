"""Everything that gives content to a recipient."""

from provstore.client.operations.caching import Caching
from provstore.client.operations.judging import Judging
from provstore.client.operations.sampling import Sampling
from provstore.client.operations.scanning import Scanning
from provstore.client.operations.viewing import Viewing


class Projection(Caching, Judging, Sampling, Scanning, Viewing):
    pass
