"""The answer to a request for access: one document that can be sent to the person as it is."""

from provstore.server.service.queries.answer.document import make

__all__ = ["make"]
