"""Replace and delete many of a workspace's files as one step, which a crash cannot tear.

Erasures, restores and migrations gather the new files aside, with a list of those to delete.
Renaming that folder is the commit. Whoever opens the catalogue next finishes the work, if
the process that began it did not live to.
"""

import json
import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from botsieve.errors import BotsieveError
from botsieve.workspace.storage.disk import flush, flush_folder, is_read_only

SCRATCH = "scratch-"
"""How the name of a folder begins that is of no use once its process has ended."""
_COMMITTED = "swap-in-progress"


@dataclass(frozen=True)
class Swap:
    root: Path
    new: Path
    """Laid out like the workspace. Each file in it will take the place of its namesake."""

    def replacement(self, file: Path) -> Path:
        """Where to write what will take the place of a file in the workspace."""
        path = self.new / file.relative_to(self.root)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def commit(self, deleting: Iterable[Path] = ()) -> None:
        """Call it with the catalogue's lock held."""
        finish_swap(self.root)
        doomed = self.new.with_name("delete.json")
        names = [path.relative_to(self.root).as_posix() for path in deleting]
        doomed.write_text(json.dumps(names), encoding="utf-8")
        for file in _files(self.new.parent):
            flush(file)
        outdate_snapshots(self.root)
        self.new.parent.rename(self.root / _COMMITTED)
        flush_folder(self.root)
        finish_swap(self.root)


@contextmanager
def swapping(root: Path) -> Iterator[Swap]:
    """Without a commit, nothing changes."""
    with scratch_folder(root) as folder:
        (folder / "new").mkdir()
        yield Swap(root, folder / "new")


@contextmanager
def scratch_folder(root: Path) -> Iterator[Path]:
    folder = working_folder(root) / f"{SCRATCH}{uuid.uuid4().hex}"
    folder.mkdir(0o700 if is_read_only(root) else 0o777)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def working_folder(root: Path) -> Path:
    """Where temporary files go: in the workspace, which erasure reaches, unless it is read-only."""
    return Path(tempfile.gettempdir()) if is_read_only(root) else root


def finish_swap(root: Path) -> None:
    """Carry out a committed swap, from wherever it was stopped."""
    swap = root / _COMMITTED
    if not swap.exists():
        return
    if is_read_only(root):
        raise BotsieveError(
            f"An erasure, restore or upgrade of {root} has yet to be finished, and the folder is "
            "read-only. Open it once with write access, or work on a copy."
        )
    if (doomed := swap / "delete.json").exists():
        for name in json.loads(doomed.read_bytes()):
            remove(root / name)
        doomed.unlink()  # from here on, the same names may be those of new files
        flush_folder(swap)
    for file in _files(swap / "new"):
        target = root / file.relative_to(swap / "new")
        target.parent.mkdir(parents=True, exist_ok=True)
        file.replace(target)
        flush_folder(target.parent)
    remove(swap)


def outdate_snapshots(root: Path) -> None:
    """Done before a commit: a crash between the two then costs a reload, never a stale read."""
    (root / "revision.new").write_text(uuid.uuid4().hex, encoding="ascii")
    (root / "revision.new").replace(root / "revision")


def revision_of(root: Path) -> str:
    """Differs after every write. It holds no data, so a lost one is made anew."""
    with suppress(FileNotFoundError):
        if revision := (root / "revision").read_text(encoding="ascii", errors="replace"):
            return revision
    if is_read_only(root):
        return "read-only"
    outdate_snapshots(root)
    return revision_of(root)


def remove(path: Path) -> None:
    """Delete a file or a whole folder, if it is there."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _files(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file()]
