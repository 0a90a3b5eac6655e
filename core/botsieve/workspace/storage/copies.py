"""A copy of all that a workspace has stored, which is itself a workspace."""

import os
import shutil
from pathlib import Path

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
            flush(Path(shutil.copy(root / name, target / name)))
    for name in folders:
        if (root / name).exists():
            shutil.copytree(root / name, target / name, copy_function=_link)


def _link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # another disk, or one without hard links
        flush(Path(shutil.copy(source, target)))
