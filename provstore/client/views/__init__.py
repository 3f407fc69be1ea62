"""Views: what a recipient gets to see. They are built here, so no payload reaches the server."""

from provstore.client.views.evidence import lay_out_evidence
from provstore.client.views.view import Item, View

__all__ = ["Item", "View", "lay_out_evidence"]
