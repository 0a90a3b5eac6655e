"""Taking turns between processes, also for one that may only read the workspace."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from botsieve.workspace.storage.disk import is_read_only


@contextmanager
def locked(root: Path, name: str) -> Iterator[None]:
    file = root / "locks" / name
    if not is_read_only(root):
        with FileLock(file, poll_interval=0.005):
            yield
    elif sys.platform != "win32" and os.access(file, os.R_OK):
        import fcntl

        with file.open("rb") as lock:  # another user may be writing
            fcntl.flock(lock, fcntl.LOCK_SH)
            yield
    else:
        yield
