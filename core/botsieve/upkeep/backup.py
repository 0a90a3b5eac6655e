"""A backup is one ZIP file of the workspace at one moment. Restoring it repeats later erasures."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from botsieve.errors import BotsieveError
from botsieve.progress import Progress, portion, silent
from botsieve.upkeep.erasure import apply_erasures
from botsieve.upkeep.exclusive_access import exclusive_access
from botsieve.wording import counted
from botsieve.workspace import Snapshot, Workspace
from botsieve.workspace.access.people import keep_access
from botsieve.workspace.keys import key_id
from botsieve.workspace.period import now
from botsieve.workspace.privacy import ERASURES, ERASURES_FILE, Erasure, past_erasures
from botsieve.workspace.storage import catalogue
from botsieve.workspace.storage.copies import CHANGING, UNCHANGING, copy_stored, keep_safety_copy
from botsieve.workspace.storage.disk import needing_room, written_whole
from botsieve.workspace.storage.swap import (
    finish_swap,
    outdate_snapshots,
    remove,
    scratch_folder,
    swapping,
)

_MANIFEST = "botsieve-backup.json"
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError)


class _Manifest(BaseModel):
    made_at: datetime
    workspace: str


def backup(workspace: Workspace, output: Path, *, progress: Progress = silent) -> str:
    """Write a backup while others work. In a folder, it is named by the time."""
    workspace.require("back up")
    root, output = workspace.path, Path(output).expanduser().resolve()
    if output.is_dir() or not output.suffix:
        output /= f"botsieve-{now():%Y%m%d-%H%M%S}.zip"
    if output.is_relative_to(root):
        raise BotsieveError("Write the backup outside the workspace, or both are lost together.")
    if output.exists() and not _is_backup(output):
        raise BotsieveError(f"{output} exists and is not a backup, so it is not written over.")

    progress(0, "Waiting for erasures to end")
    key_id(root)
    with workspace.turn("upkeep"), scratch_folder(root) as folder:
        with workspace.turn("catalogue"):
            snapshot = Snapshot(root, "backup")
            copy_stored(root, folder, folders=())
        files = {name: folder / name for name in CHANGING if (folder / name).exists()}
        files |= {name: root / name for name in _referred_to(snapshot, root)}
        _pack(files, output, _Manifest(made_at=now(), workspace=str(root)), progress)
    with workspace.write("back up") as change:
        change.summary = f"Backed up {_contents(snapshot)} to {output}"
    return f"{change.summary} ({output.stat().st_size / 1e6:,.1f} MB)."


def restore(
    workspace: Workspace, source: Path, *, replace: bool = False, progress: Progress = silent
) -> str:
    """Make the workspace what a backup or a safety copy holds, less whoever was erased since.

    A workspace that is in use is replaced only with `replace`, and is then kept as a safety copy.
    """
    workspace.require("restore")
    root, source = workspace.path, _one_source(Path(source).expanduser().resolve())
    if not replace and workspace.read().value("SELECT count(*) FROM audit"):
        raise BotsieveError(
            f"The workspace {root} is in use. Restore into a new folder, or add --replace: what "
            "it holds now is then kept as a safety copy."
        )
    progress(0, "Waiting for imports and scoring to end")
    with needing_room(root), exclusive_access(workspace), swapping(root) as swap:
        with workspace.turn("catalogue"):
            finish_swap(root)
        progress(0.1, "Unpacking")
        origin = _unpack(source, swap.new)
        restored = Workspace(swap.new, workspace.actor)
        lines = [f"Restored {_contents(_checked(restored, source))} from {source.name}."]
        with restored.write("restore") as change:
            change.summary = lines[0]
            try:
                keep_access(workspace.read(), change)
            except BotsieveError:  # the catalogue is damaged, or of a newer format
                lines.append("People and tokens are as in the backup: check them before you serve.")
        if missed := _missed_erasures(swap.new, [root, origin], source):
            erased = apply_erasures(restored, missed, portion(progress, 0.5, 1))
            lines.append(f"Applied {counted(len(missed), 'later erasure')} again. {erased.summary}")

        stored = (*CHANGING, *UNCHANGING)
        for path in [path for path in swap.new.iterdir() if path.name not in stored]:
            remove(path)
        with workspace.turn("decisions"), workspace.turn("catalogue"):
            if replace or any((root / name).exists() for name in UNCHANGING):
                lines.append(f"What was here is kept in {keep_safety_copy(root, 'restore')}.")
            # A file that has a replacement is never missing, not even for a moment.
            swap.commit(
                root / name
                for name in stored
                if name in UNCHANGING or not (swap.new / name).exists()
            )
    return "\n".join(lines)


def _referred_to(snapshot: Snapshot, root: Path) -> list[str]:
    models = [root / "models" / name for (name,) in snapshot.rows("SELECT model_id FROM models")]
    files = [file.relative_to(root).as_posix() for model in models for file in model.iterdir()]
    return [path for (path,) in snapshot.rows("SELECT path FROM parts ORDER BY path")] + files


def _pack(files: dict[str, Path], output: Path, manifest: _Manifest, progress: Progress) -> None:
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        with (
            needing_room(output.parent),
            written_whole(output) as aside,
            zipfile.ZipFile(aside, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
        ):
            archive.writestr(_MANIFEST, manifest.model_dump_json())
            for done, (name, file) in enumerate(files.items()):
                progress(done / len(files), "Writing the backup")
                packed_already = file.suffix == ".parquet"
                archive.write(file, name, zipfile.ZIP_STORED if packed_already else None)
    except OSError as error:
        raise BotsieveError(f"No backup was written: {error}") from error


def _one_source(path: Path) -> Path:
    if not path.exists():
        raise BotsieveError(f"There is no file {path}.")
    if not path.is_dir() or (path / catalogue.FILE_NAME).exists():
        return path
    if len(found := sorted(filter(_is_backup, path.glob("*.zip")))) != 1:
        advice = f"Name one, such as {found[-1].name}." if found else "Name a backup's file."
        raise BotsieveError(f"{path} holds {counted(len(found), 'backup')}. {advice}")
    return found[0]


def _unpack(source: Path, target: Path) -> Path:
    """Returns the folder of the workspace that the source was made from."""
    if source.is_dir():
        copy_stored(source, target)
        origin = source.parent.parent
    else:
        try:
            with zipfile.ZipFile(source) as archive:
                origin = Path(_Manifest.model_validate_json(archive.read(_MANIFEST)).workspace)
                archive.getinfo(catalogue.FILE_NAME)
                archive.extractall(target)  # which checks each file's checksum
        except _UNREADABLE as error:
            raise BotsieveError(
                f"{source} is not a whole Botsieve backup, so nothing was restored: {error}"
            ) from error
    if (target / "key").exists():
        (target / "key").chmod(0o600)
    outdate_snapshots(target)
    return origin


def _checked(restored: Workspace, source: Path) -> Snapshot:
    with catalogue.copy_to_memory(restored.path) as database:
        for (path,) in database.execute("SELECT path FROM parts").fetchall():
            if not (restored.path / path).exists():
                raise BotsieveError(f"{source} lacks {path}, so nothing was restored.")
    return restored.read()


def _missed_erasures(restored: Path, workspaces: list[Path], source: Path) -> list[Erasure]:
    """Those that the workspace itself knows of, or the backups beside this one."""
    key = key_id(restored)
    known = {e.erasure_id: e for record in _records(key, workspaces, source.parent) for e in record}
    for erasure in past_erasures(restored):
        known.pop(erasure.erasure_id, None)
    return sorted(known.values(), key=lambda erasure: erasure.at)


def _records(key: str, workspaces: list[Path], backups: Path) -> Iterator[list[Erasure]]:
    for root in workspaces:
        if (root / "key-id").is_file() and key_id(root) == key:
            yield past_erasures(root)
    for file in backups.glob("*.zip"):
        with suppress(OSError, *_UNREADABLE), zipfile.ZipFile(file) as archive:
            if archive.read("key-id").decode() == key:
                yield ERASURES.validate_json(archive.read(ERASURES_FILE))


def _is_backup(file: Path) -> bool:
    with suppress(OSError, *_UNREADABLE), zipfile.ZipFile(file) as archive:
        return _MANIFEST in archive.namelist()
    return False


def _contents(snapshot: Snapshot) -> str:
    decisions = snapshot.value("SELECT count(*) FROM live_decisions")
    return (
        f"{counted(snapshot.count('clicks'), 'click')}, "
        f"{counted(snapshot.count('requests'), 'request')} and {counted(decisions, 'decision')}"
    )
