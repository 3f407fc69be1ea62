"""What the vector stores share: a server or a folder, and one collection or several."""

from pathlib import Path
from typing import Self

from pydantic import model_validator

from provstore.model.base import Name, Request, Text
from provstore.recall.connector import StoreFault


class VectorOptions(Request):
    url: Text | None = None
    path: Path | None = None
    api_key: Text | None = None
    collection: Name | list[Name]
    timeout_seconds: int = 10

    @model_validator(mode="after")
    def _names_one_place(self) -> Self:
        if (self.url is None) == (self.path is None):
            raise ValueError("url: give either `url` for a server or `path` for a folder")
        return self


def existing(folder: Path, marker: str) -> str:
    """Opening a folder that holds no store would create an empty one."""
    if not (folder / marker).is_file():
        raise StoreFault(f"The folder {folder} holds no store.")
    return str(folder)
