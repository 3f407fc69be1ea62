"""A backup's .tar.gz file, which holds only plain files and folders."""

import gzip
import shutil
import tarfile
import zlib
from pathlib import Path, PurePosixPath

from provstore.errors import SetupError


def pack(parts: dict[str, Path], archive: Path) -> None:
    archive.touch(0o600)
    with tarfile.open(archive, "w:gz", compresslevel=1, dereference=True) as tar:
        for name, path in parts.items():
            tar.add(path, name)


def unpack(archive: Path, folder: Path, required: list[str]) -> None:
    try:
        with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
            for member in tar:
                _extract(tar, member, folder)
            stream.read()  # gzip compares its checksum at the very end
        for name in required:
            if not (folder / name).exists():
                raise tarfile.TarError(f"it has no {name}")
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise SetupError(
            f"{archive} is not a whole provstore backup ({error}).", remedy="Nothing was changed."
        ) from None


def _extract(tar: tarfile.TarFile, member: tarfile.TarInfo, folder: Path) -> None:
    """`tarfile` has a safe way of its own only from Python 3.11.4, and Debian 12 has 3.11.2."""
    name = PurePosixPath(member.name)
    if name.is_absolute() or ".." in name.parts or not (member.isfile() or member.isdir()):
        raise tarfile.TarError(f"{member.name!r} is not a plain file within it")
    target = folder / name
    (target if member.isdir() else target.parent).mkdir(0o700, parents=True, exist_ok=True)
    if content := tar.extractfile(member):
        target.touch(0o600)
        with target.open("wb") as file:
            shutil.copyfileobj(content, file)
