"""Reading an envelope, what came of it, and where it came from."""

from collections.abc import Callable

from pydantic import TypeAdapter

from provstore.client.flow import Call, Flow, get, operation, parsed, route
from provstore.client.references import Ref, id_of
from provstore.model.console import Picture
from provstore.model.envelopes import Envelope
from provstore.model.lineage import Descendants, Explanation


class DrawnExplanation(Explanation):
    """An explanation that a notebook shows as a picture."""

    def _repr_svg_(self) -> str:
        from provstore import drawing

        return drawing.svg(self)


_CHUNK = TypeAdapter(list[Envelope], config={"defer_build": True})


class _Listing:
    """Reads descendants as they arrive. After the first, each line is a comma and a chunk."""

    def start(self) -> Callable[[bytes], None]:
        self._frame, self._line = b"", bytearray()
        self._later: list[Envelope] = []
        return self._take

    def _take(self, data: bytes) -> None:
        *ends, rest = data.split(b"\n")
        for end in ends:
            line, self._line = bytes(self._line + end), bytearray()
            if line.startswith(b","):
                self._later += parsed(_CHUNK.validate_json, b"[%b]" % line[1:])
            else:
                self._frame += line
        self._line += rest

    def whole(self) -> Descendants:
        descendants = Descendants.model_validate_json(self._frame + self._line)
        descendants.envelopes += self._later
        return descendants


class LineageCalls:
    @operation
    def get(self, ref: Ref) -> Flow[Envelope]:
        """The object's envelope, as it stands now."""
        return get(route("/v1/envelopes/{}", id_of(ref)), Envelope)

    @operation
    def descendants(self, ref: Ref, *, limit: int | None = None) -> Flow[Descendants]:
        """Everything derived from the object, at any depth; all of it unless `limit` is given."""
        path = route("/v1/envelopes/{}/descendants", id_of(ref), query={"limit": limit})
        listing = _Listing()
        yield Call("GET", path, open_stream=listing.start)
        return listing.whole()

    @operation
    def explain(self, ref: Ref) -> Flow[DrawnExplanation]:
        """Every ancestor and edge, and which ancestor set each label."""
        return get(route("/v1/envelopes/{}/explanation", id_of(ref)), DrawnExplanation)

    @operation
    def picture(self, ref: Ref) -> Flow[Picture]:
        """The console's picture of an object: ancestors, descendants, checks and copies."""
        return get(route("/v1/pictures/{}", id_of(ref)), Picture)
