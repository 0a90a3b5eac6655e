"""A copy of all that a workspace has stored, which is itself a workspace."""

import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from botsieve.errors import BotsieveError
from botsieve.workspace.keys import key_id
from botsieve.workspace.period import now
from botsieve.workspace.privacy import ERASURES_FILE
from botsieve.workspace.storage.disk import flush
from botsieve.workspace.storage.swap import outdate_snapshots, scratch_folder

CHANGING = ("catalogue.duckdb", "catalogue.duckdb.wal", ERASURES_FILE, "key", "key-id")
UNCHANGING = ("data", "models")
"""Folders whose files are replaced, but never written to."""
SAFETY_COPIES = "safety-copies"


def keep_safety_copy(root: Path, occasion: str) -> Path:
    """Call it with the catalogue's lock held. It takes little room, and opens no file."""
    with suppress(BotsieveError):  # a lost key must not stop the restore that brings it back
        key_id(root)  # which ties the copy to later erasures
    target = root / SAFETY_COPIES / f"{now():%Y%m%d-%H%M%S-%f}-before-{occasion}"
    target.parent.mkdir(exist_ok=True)
    with scratch_folder(root) as folder:
        copy_stored(root, folder)
        outdate_snapshots(folder)
        folder.rename(target)
    return target


def copy_stored(root: Path, target: Path, *, folders: tuple[str, ...] = UNCHANGING) -> None:
    for name in CHANGING:
        if (root / name).exists():
            _copy(root / name, target / name)
    for name in folders:
        if (root / name).exists():
            for file in filter(Path.is_file, (root / name).rglob("*")):
                _link(file, target / file.relative_to(root))


def _link(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target)
    except OSError:  # another disk, or one without hard links
        _copy(source, target)


def _copy(source: Path, target: Path) -> None:
    """With the source's permissions, but writable: the source may be a read-only workspace."""
    shutil.copyfile(source, target)
    target.chmod(source.stat().st_mode | stat.S_IWUSR)
    flush(target)
