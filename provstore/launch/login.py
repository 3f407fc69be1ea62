"""How to reach a data folder's Neo4j, as `neo4j.json` keeps it."""

import json
from pathlib import Path
from typing import NamedTuple

from provstore.errors import SetupError


class Credentials(NamedTuple):
    uri: str
    user: str
    password: str


class Login(NamedTuple):
    """What a data folder remembers about its Neo4j."""

    version: str
    port: int
    password: str

    @staticmethod
    def path(data_dir: Path) -> Path:
        return data_dir / "neo4j.json"

    @classmethod
    def read(cls, data_dir: Path) -> "Login | None":
        path = cls.path(data_dir)
        return cls(**json.loads(path.read_text())) if path.exists() else None

    @classmethod
    def require(cls, data_dir: Path) -> "Login":
        if login := cls.read(data_dir):
            return login
        raise SetupError(
            f"There is no local Neo4j in {data_dir}.",
            remedy="`provstore serve` makes one; --data-dir names another folder.",
        )

    @property
    def credentials(self) -> Credentials:
        return Credentials(f"bolt://127.0.0.1:{self.port}", "neo4j", self.password)
