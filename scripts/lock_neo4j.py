"""Resolve Neo4j's jars with Maven and print a lock for provstore/launch/neo4j_files/.

python scripts/lock_neo4j.py org.neo4j:neo4j:2026.08.1 > provstore/launch/neo4j_files/2026.08.lock
"""

import hashlib
import subprocess
import sys
import tempfile
from pathlib import Path

POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>provstore</groupId><artifactId>lock</artifactId><version>1</version>
<dependencies>{}</dependencies></project>"""
DEPENDENCY = """<dependency>
<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"""
COPY = "mvn -q -B dependency:copy-dependencies -DincludeScope=runtime -Dmdep.useRepositoryLayout"


def coordinates(jar: Path) -> str:
    *group, artifact, version, _ = jar.parts
    classifier = jar.stem.removeprefix(f"{artifact}-{version}").removeprefix("-")
    return ":".join(filter(None, [".".join(group), artifact, version, classifier]))


def main(roots: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        dependencies = "".join(DEPENDENCY.format(*root.split(":")) for root in roots)
        Path(folder, "pom.xml").write_text(POM.format(dependencies))
        subprocess.run(COPY.split(), cwd=folder, stdout=sys.stderr, check=True)
        repository = Path(folder, "target", "dependency")
        print("# python scripts/lock_neo4j.py", *roots)
        for jar in sorted(repository.rglob("*.jar")):
            content = jar.read_bytes()
            digest = hashlib.sha256(content).hexdigest()
            print(coordinates(jar.relative_to(repository)), len(content), digest)


if __name__ == "__main__":
    main(sys.argv[1:])
