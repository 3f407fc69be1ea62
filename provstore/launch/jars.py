"""Downloading locked jars into the user's cache. Only a jar with the right checksum gets in."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from urllib.request import getproxies, proxy_bypass

import urllib3
from filelock import FileLock
from rich.console import Console
from rich.progress import DownloadColumn, Progress

from provstore.errors import SetupError
from provstore.launch.releases import Jar
from provstore.settings import Settings

CONNECTIONS = 8
MIRROR_REMEDY = (
    "Check the network and try again, or name a Maven mirror in PROVSTORE_MAVEN_URL. "
    "Jars that arrived whole are kept."
)


def cache_folder(jars: list[Jar], settings: Settings) -> Path:
    """Each lock has a folder of its own, so that two sets of jars never share a class path."""
    digest = hashlib.sha256("".join(jar.sha256 for jar in jars).encode()).hexdigest()
    return settings.cache_dir / f"neo4j-{digest[:12]}"


def missing_jars(jars: list[Jar], folder: Path) -> list[Jar]:
    return [jar for jar in jars if not _is_whole(jar, folder / jar.cache_path)]


def fetch_jars(jars: list[Jar], settings: Settings) -> Path:
    """Return the folder that holds `jars`, after downloading any that are absent or damaged."""
    folder = cache_folder(jars, settings)
    if missing_jars(jars, folder):
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "download.lock"):
            _download_all(missing_jars(jars, folder), folder, _repository(settings))
    return folder


def _repository(settings: Settings) -> str:
    from jgo.constants import MAVEN_CENTRAL_URL  # slow to import, and seldom needed

    return str(settings.maven_url or MAVEN_CENTRAL_URL).rstrip("/")


def _download_all(jars: list[Jar], folder: Path, repository: str) -> None:
    columns = [*Progress.get_default_columns(), DownloadColumn()]
    with (
        _connect(repository) as http,
        Progress(*columns, console=Console(stderr=True)) as progress,
        ThreadPoolExecutor(CONNECTIONS) as threads,
    ):
        task = progress.add_task("Downloading Neo4j, once", total=sum(jar.size for jar in jars))
        for size in threads.map(partial(_download, http, repository, folder), jars):
            progress.advance(task, size)


def _connect(repository: str) -> urllib3.PoolManager:
    address = urllib3.util.parse_url(repository)
    proxy = None if proxy_bypass(address.host or "") else getproxies().get(address.scheme or "")
    manager = partial(urllib3.ProxyManager, proxy) if proxy else urllib3.PoolManager
    return manager(
        maxsize=CONNECTIONS,
        timeout=urllib3.Timeout(connect=10, read=60),
        retries=urllib3.Retry(3, backoff_factor=0.2, status_forcelist=[429, 502, 503, 504]),
    )


def _download(http: urllib3.PoolManager, repository: str, folder: Path, jar: Jar) -> int:
    failure = f"Could not download {jar.coordinates} from {urllib3.util.parse_url(repository).host}"
    try:
        reply = http.request("GET", f"{repository}/{jar.repository_path}", preload_content=False)
        content = reply.read(jar.size + 1)
    except urllib3.exceptions.HTTPError as error:
        cause = getattr(error, "reason", error)
        raise SetupError(f"{failure}: {cause}.", remedy=MIRROR_REMEDY) from None
    if reply.status != 200:
        raise SetupError(f"{failure}: it answered {reply.status}.", remedy=MIRROR_REMEDY)
    if hashlib.sha256(content).hexdigest() != jar.sha256:
        raise SetupError(f"{failure}: its checksum is not the locked one.", remedy=MIRROR_REMEDY)
    path = folder / jar.cache_path
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    return jar.size


def _is_whole(jar: Jar, path: Path) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == jar.sha256
