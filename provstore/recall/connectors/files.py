"""Files under one root, local or on any file system that fsspec knows."""

import contextlib
import os
from collections.abc import Collection, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import fsspec
from pydantic import Field

from provstore.model.base import Request, Text
from provstore.recall.connector import ConnectorError, StoreFault
from provstore.recall.connectors.options import TIMEOUT_SECONDS, Seconds
from provstore.recall.connectors.places import absolute, address_of, place
from provstore.recall.connectors.reaching import reaching

_LOCAL = ("file", "local")
_S3 = ("s3", "s3a")
_AZURE = ("abfs", "abfss", "az")


class Options(Request):
    root: Text
    storage_options: dict[str, Any] = Field(default_factory=dict)
    unversioned: bool = False
    timeout_seconds: Seconds = TIMEOUT_SECONDS


def connect(options: dict[str, Any], base: Path) -> "Files":
    given = Options.model_validate(options)
    protocol, path = fsspec.core.split_protocol(given.root)
    if protocol is None or protocol in _LOCAL:
        return Files(base / Path(path).expanduser(), timeout_seconds=given.timeout_seconds)
    try:
        fsspec.get_filesystem_class(protocol)
    except (ValueError, ImportError) as error:
        raise ConnectorError(f"root: {error}.") from None
    if protocol not in (*_S3, "memory") and not given.unversioned:
        raise ConnectorError(
            f"root: Old versions of a deleted file may stay readable on `{protocol}`. "
            "Switch versioning and soft delete off there, then set `unversioned = true`."
        )
    return Files(given.root, timeout_seconds=given.timeout_seconds, **given.storage_options)


class Files:
    """A locator is the path of one file under `root`."""

    def __init__(
        self, root: str | Path, *, timeout_seconds: float = TIMEOUT_SECONDS, **storage_options: Any
    ) -> None:
        self._url = str(root)
        self._protocol = fsspec.core.split_protocol(self._url)[0] or "file"
        self._storage_options = storage_options
        if self._protocol in _S3:
            waits = dict.fromkeys(["connect_timeout", "read_timeout"], timeout_seconds)
            storage_options["config_kwargs"] = waits | storage_options.get("config_kwargs", {})
        self.places = {"": _place(self._protocol, self._url, storage_options)}
        self.timeout_seconds = timeout_seconds

    def present(self, locators: Sequence[str]) -> list[str]:
        system, root = self._open()
        return [locator for locator in locators if _is_file(system, self._path(root, locator))]

    def delete(self, locators: Sequence[str]) -> None:
        system, root = self._open()
        for path in [self._path(root, locator) for locator in locators]:
            # `rm` would read the path as a pattern.
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                system.rm_file(path)

    def takes(
        self, locators: Sequence[str], places: Collection[str]
    ) -> dict[str, list[tuple[str, str]]]:
        """A local file may also have been registered under another of its usual spellings."""
        if self._protocol not in _LOCAL:
            return {}
        root, here = Path(self._open()[1]), self.places[""]
        return {
            locator: [(here, other) for other in _spellings(root, locator) - {locator}]
            for locator in locators
        }

    def inspect(self) -> list[str]:
        with reaching("The file system"):
            self._open()
        return []

    def _open(self) -> tuple[Any, str]:
        system, root = fsspec.core.url_to_fs(self._url, **self._storage_options)
        system.invalidate_cache()
        if self._protocol in _S3:
            _require_unversioned(system, root)
        elif not system.isdir(root):
            raise StoreFault(f"The root folder {root} is missing or cannot be read.")
        return system, str(Path(root).resolve()) if self._protocol in _LOCAL else root

    def _path(self, root: str, locator: str) -> str:
        if self._protocol in _LOCAL:
            return _local_path(Path(root), locator)
        # Object stores take `a//b` and `./a` as keys of their own, and s3fs cuts at `?versionId=`.
        if {"", ".", ".."} & set(locator.split("/")) or "?versionId=" in locator:
            raise ConnectorError("The locator is not a plain path under the sink's root.")
        return str(PurePosixPath(root, locator))


def _place(protocol: str, url: str, options: dict[str, Any]) -> str:
    path = url.split("://", 1)[-1]
    if protocol in _LOCAL:
        return place("file", absolute(Path(path).expanduser()))
    host, slash, folder = path.partition("/")
    # On Azure the part before `@` is the container; elsewhere it is a login.
    host = host if protocol in _AZURE else host.rpartition("@")[2]
    given = options | (options.get("client_kwargs") or {})
    endpoint = given.get("endpoint_url")
    if protocol in _S3:
        protocol = "s3"
        endpoint = endpoint or os.getenv("AWS_ENDPOINT_URL_S3") or os.getenv("AWS_ENDPOINT_URL")
    details = {key: given.get(key) for key in ("host", "port", "account_name")}
    address = f"{host}{slash}{folder}".rstrip("/")
    return place(protocol, address, endpoint=endpoint and address_of(endpoint), **details)


def _local_path(root: Path, locator: str) -> str:
    path = root / locator
    if ".." in path.parts or root not in path.resolve().parents:
        raise ConnectorError("The locator leads out of the sink's folder.")
    if path.is_symlink():
        raise ConnectorError("The locator names a link, whose target would stay readable.")
    return str(path)


def _spellings(root: Path, locator: str) -> set[str]:
    plain = os.path.relpath(root / locator, root)
    return {plain, f"./{plain}", str(root / plain)}


def _is_file(system: Any, path: str) -> bool:
    # `exists` and `isfile` answer False to every error.
    try:
        kind = system.info(path)["type"]
    except (FileNotFoundError, NotADirectoryError):
        return False
    if kind != "file":
        raise ConnectorError("The locator names a folder or device; it must name one file.")
    return True


def _require_unversioned(system: Any, root: str) -> None:
    bucket = root.partition("/")[0]
    try:
        versioning = system.call_s3("get_bucket_versioning", Bucket=bucket)
    except FileNotFoundError:
        raise StoreFault(f"The bucket {bucket} does not exist.") from None
    except PermissionError:
        raise StoreFault(f"Reading the versioning of bucket {bucket} was denied.") from None
    # Suspended versioning keeps the versions made before it.
    if "Status" in versioning:
        raise StoreFault(f"The bucket {bucket} is versioned, so deleted files stay readable.")
