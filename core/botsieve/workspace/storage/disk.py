"""Getting bytes onto the disk, and saying plainly when it has no room for them."""

import errno
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from botsieve.errors import BotsieveError

_NO_ROOM = [os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)]


def is_read_only(folder: Path) -> bool:
    """By its permissions or its file system."""
    return not os.access(folder, os.W_OK) and folder.exists()


def flush(path: Path) -> None:
    """Make sure that a file and its name are on the disk before anything refers to it."""
    with path.open("rb+") as written:
        os.fsync(written.fileno())
    flush_folder(path.parent)


def flush_folder(folder: Path) -> None:
    if os.name == "posix":  # Windows cannot open a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def written_whole(file: Path) -> Iterator[Path]:
    """A private file to fill, which takes the place of `file` only once it is whole."""
    aside = file.with_name(f".{file.name}.{uuid.uuid4().hex}")
    try:
        aside.touch(mode=0o600)
        yield aside
        flush(aside)
        aside.replace(file)
        flush_folder(file.parent)
    finally:
        aside.unlink(missing_ok=True)


@contextmanager
def needing_room(folder: Path) -> Iterator[None]:
    """Tell a full disk from other faults. DuckDB and Arrow pass on only the system's words."""
    try:
        yield
    except (OSError, duckdb.Error) as error:
        if not (cause := next((words for words in _NO_ROOM if words in str(error)), None)):
            raise
        raise BotsieveError(
            f"There is no room to write in {folder} ({cause.lower()}). Nothing was left half "
            "done. Free some space and try again."
        ) from error
