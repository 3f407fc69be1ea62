"""What the console offers outside its pages: an object's picture, and a way in."""

from datetime import datetime

from pydantic import Field

from provstore.model.base import Reply


class Picture(Reply):
    """An object's lineage, drawn. A notebook shows it inline."""

    svg: str = Field(repr=False)

    def _repr_svg_(self) -> str:
        return self.svg


class SignInLink(Reply):
    path: str = Field(repr=False, description="On this server; it works once")
    ends_at: datetime
