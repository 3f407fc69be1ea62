"""The Neo4j releases that can run locally, each with a lock of its jars in `neo4j_files/`."""

from dataclasses import dataclass
from importlib.resources import files


@dataclass(frozen=True)
class Jar:
    coordinates: str
    size: int
    sha256: str

    @property
    def repository_path(self) -> str:
        group, artifact, version, *classifier = self.coordinates.split(":")
        name = "-".join([artifact, version, *classifier])
        return f"{group.replace('.', '/')}/{artifact}/{version}/{name}.jar"

    @property
    def cache_path(self) -> str:
        folder = "plugins" if self.coordinates.startswith("org.neo4j.procedure:") else "lib"
        return f"{folder}/{self.coordinates.replace(':', '-')}.jar"


@dataclass(frozen=True)
class Release:
    version: str
    main_class: str
    oldest_java: int

    @property
    def jars(self) -> list[Jar]:
        _, *lines = bundled(f"{self.version}.lock").splitlines()
        return [Jar(name, int(size), sha256) for name, size, sha256 in map(str.split, lines)]

    @property
    def configuration(self) -> list[str]:
        lines = (bundled("neo4j.conf") + bundled(f"{self.version}.conf")).splitlines()
        return [line for line in lines if line and not line.startswith("#")]


RELEASES = {
    "5.26": Release("5.26", "org.neo4j.server.CommunityEntryPoint", oldest_java=17),
    "2026.08": Release("2026.08", "org.neo4j.server.Neo4jCommunity", oldest_java=21),
}


def bundled(name: str) -> str:
    return (files("provstore.launch") / "neo4j_files" / name).read_text()
