"""Reading an envelope, what came of it, and where it came from."""

from provstore.client.flow import Flow, get, operation, route
from provstore.client.references import Ref, id_of
from provstore.model.envelopes import Envelope
from provstore.model.lineage import Descendants, Explanation


class DrawnExplanation(Explanation):
    """An explanation that a notebook shows as a picture."""

    def _repr_svg_(self) -> str:
        from provstore import drawing

        return drawing.svg(self)


class Lineage:
    @operation
    def get(self, ref: Ref) -> Flow[Envelope]:
        return get(route("/v1/envelopes/{}", id_of(ref)), Envelope)

    @operation
    def descendants(self, ref: Ref, *, limit: int | None = None) -> Flow[Descendants]:
        """Everything derived from the object, at any depth; all of it unless `limit` is given."""
        path = route("/v1/envelopes/{}/descendants", id_of(ref), query={"limit": limit})
        return get(path, Descendants)

    @operation
    def explain(self, ref: Ref) -> Flow[DrawnExplanation]:
        """Every ancestor and edge, and which ancestor set each label."""
        return get(route("/v1/envelopes/{}/explanation", id_of(ref)), DrawnExplanation)
