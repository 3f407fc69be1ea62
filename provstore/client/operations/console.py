"""The console's pictures, and the way into it."""

from provstore.client.flow import Flow, get, operation, post, route
from provstore.client.references import Ref, id_of
from provstore.model.console import Picture, SignInLink


class Console:
    url: str

    @operation
    def picture(self, ref: Ref) -> Flow[Picture]:
        """The console's picture of an object: ancestors, descendants, checks and copies."""
        return get(route("/v1/pictures/{}", id_of(ref)), Picture)

    @operation
    def sign_in_link(self) -> Flow[str]:
        """An address that opens the console as this caller. It works once, within ten minutes."""
        link = yield from post("/v1/sign-in-links", None, SignInLink)
        return self.url.rstrip("/") + link.path
