"""Tell a database's or a bucket's URL from a path."""

import re
from typing import Literal

from botsieve.errors import BotsieveError

BUCKET_EXTRAS = {"s3": "s3", "gs": "gcs", "gcs": "gcs", "az": "azure", "abfs": "azure"}
"""Each scheme, with the extra that installs its driver."""

_SCHEME = re.compile(r"\s*([A-Za-z][\w+:.-]+)://")  # a misspelt URL must not pass for a path


def kind_of(location: object) -> Literal["path", "bucket", "database"]:
    if not (isinstance(location, str) and (scheme := _SCHEME.match(location))):
        return "path"
    return "bucket" if scheme[1] in BUCKET_EXTRAS else "database"


def in_bucket(location: object) -> bool:
    """For a place that must hold files."""
    if kind_of(location) == "database":
        raise BotsieveError("This takes files, here or at s3://, gs:// or az://, and no other URL.")
    return kind_of(location) == "bucket"


def missing_driver(what: str, extra: str) -> BotsieveError:
    return BotsieveError(
        f"{what} needs a driver that is not installed. In Botsieve's folder, run: "
        f'pip install ".[{extra}]"'
    )
