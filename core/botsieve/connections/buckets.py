"""Files in S3, Google Cloud Storage and Azure, through fsspec. Credentials are the drivers' own."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from botsieve.connections.locations import BUCKET_EXTRAS, missing_driver
from botsieve.errors import BotsieveError

_VERSIONS = ("ETag", "etag", "generation", "mtime", "LastModified", "last_modified")


@dataclass(frozen=True)
class Stored:
    url: str
    version: str
    """Differs once the file does."""
    below: tuple[str, ...]
    """The parts of its path below the folder that was asked for."""


def require_no_credentials(url: str) -> None:
    if re.search(r"^\w+://[^/]*:.*@|\?.*=", url):
        raise BotsieveError(
            "A bucket's URL cannot hold credentials. Give them as for the cloud's own tools, such "
            "as in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        )


def name_of(url: str) -> str:
    return PurePosixPath(url).name


def listed(url: str) -> list[Stored]:
    """The file, the files in the folder, or those that match the glob pattern."""
    with _opened(url, "read") as (bucket, path):
        if bucket.isfile(path):
            found = {path: bucket.info(path)}
        else:
            found = bucket.find(path, detail=True) or bucket.glob(path, detail=True)
    scheme, folder = url.partition("://")[0], path.rstrip("/") + "/"
    return [
        Stored(
            f"{scheme}://{name}",
            repr([name, about["size"], *map(about.get, _VERSIONS)]),
            PurePosixPath(name.removeprefix(folder)).parts if name.startswith(folder) else (),
        )
        for name, about in sorted(found.items())
        if about["type"] == "file" and not name.endswith("/")
    ]


def exists(url: str) -> bool:
    with _opened(url, "read") as (bucket, path):
        return bool(bucket.isfile(path))


def download(url: str, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    with _opened(url, "read") as (bucket, path):
        bucket.get_file(path, str(file := folder / name_of(url)))
    return file


def upload(file: Path, url: str) -> None:
    """A bucket shows a file only once it is whole."""
    with _opened(url, "write") as (bucket, path):
        bucket.put_file(str(file), path)


@contextmanager
def _opened(url: str, doing: str) -> Iterator[tuple[Any, str]]:
    import fsspec  # slow to load

    require_no_credentials(url)
    scheme = url.partition("://")[0]
    try:
        fsspec.get_filesystem_class(scheme)
    except ImportError:
        raise missing_driver(f"{scheme}://", BUCKET_EXTRAS[scheme]) from None
    try:
        yield fsspec.url_to_fs(url, use_listings_cache=False, skip_instance_cache=True)
    except Exception as error:  # each driver has errors of its own, with nothing in common
        cause = "there is no such file or bucket" if isinstance(error, FileNotFoundError) else error
        raise BotsieveError(f"Cannot {doing} {url}: {cause}") from None
