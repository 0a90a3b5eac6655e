"""A backup is one ZIP file of the workspace at one moment. Restoring it repeats later erasures."""

import shutil
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from botsieve.connections import buckets
from botsieve.connections.locations import in_bucket
from botsieve.errors import BotsieveError
from botsieve.progress import Progress, portion, silent
from botsieve.upkeep.archive import (
    UNREADABLE,
    Manifest,
    fetched,
    is_backup,
    one_source,
    pack,
    unpack,
)
from botsieve.upkeep.damage import require_whole, require_whole_backup
from botsieve.upkeep.erasure import apply_erasures
from botsieve.upkeep.exclusive_access import exclusive_access
from botsieve.wording import counted
from botsieve.workspace import Snapshot, Workspace
from botsieve.workspace.access.people import keep_access
from botsieve.workspace.keys import key_id, key_remark, stored_key_id
from botsieve.workspace.period import local_time, now
from botsieve.workspace.privacy import ERASURES, ERASURES_FILE, Erasure, past_erasures
from botsieve.workspace.storage.checksums import Damaged
from botsieve.workspace.storage.copies import CHANGING, UNCHANGING, copy_stored, keep_safety_copy
from botsieve.workspace.storage.disk import needing_room
from botsieve.workspace.storage.swap import finish_swap, remove, scratch_folder, swapping


def backup(workspace: Workspace, output: str | Path, *, progress: Progress = silent) -> str:
    """Write a backup while others work, unless a file is damaged. In a folder, it is dated."""
    workspace.require("back up")
    root, output = workspace.path, _place_for(workspace, output)
    progress(0, "Waiting for erasures to end")
    if not workspace.read_only:
        key_id(root)
    with workspace.turn("upkeep"), scratch_folder(root) as folder:
        with workspace.turn("catalogue"):
            snapshot = Snapshot(root, "backup")
            copy_stored(root, folder, folders=())
            manifest = Manifest(made_at=now(), made_by=workspace.actor, workspace=str(root))
        require_whole(snapshot, portion(progress, 0, 0.3))
        files = {name: folder / name for name in CHANGING if (folder / name).exists()}
        files |= {name: root / name for name in _referred_to(snapshot, root)}
        file = output if isinstance(output, Path) else folder / "backup.zip"
        pack(files, file, manifest, portion(progress, 0.3, 1))
        size = file.stat().st_size
        if isinstance(output, str):
            buckets.upload(file, output)
    summary, remarks = f"Backed up {_contents(snapshot)} to {output}", [key_remark(root)]
    if workspace.read_only:
        remarks.append("The workspace is read-only, so its audit trail does not show this backup.")
    else:
        with workspace.write("back up") as change:
            change.summary = summary
    return "\n".join(filter(None, [f"{summary} ({size / 1e6:,.1f} MB).", *remarks]))


def _place_for(workspace: Workspace, output: str | Path) -> Path | str:
    """The file to write, or its URL in a bucket."""
    dated = f"botsieve-{now():%Y%m%d-%H%M%S}.zip"
    place: Path | str
    if in_bucket(output):
        place = (
            str(output) if str(output).endswith(".zip") else f"{str(output).rstrip('/')}/{dated}"
        )
        taken = buckets.exists(str(output))
        foreign = taken and (place != output or not _is_backup_at(str(output)))
    else:
        place = Path(output).expanduser().resolve()
        if place.is_dir() or not place.suffix:
            place /= dated
        if place.is_relative_to(workspace.path):
            raise BotsieveError(
                "Write the backup outside the workspace, or both are lost together."
            )
        foreign = place.exists() and not is_backup(place)
    if foreign:
        raise BotsieveError(f"{output} exists and is not a backup, so it is not written over.")
    return place


def _is_backup_at(url: str) -> bool:
    with fetched(url) as file:
        return is_backup(file)


def restore(
    workspace: Workspace, source: Path, *, replace: bool = False, progress: Progress = silent
) -> str:
    """Make the workspace what a backup or a safety copy holds, less whoever was erased since.

    A workspace that is in use is replaced only with `replace`, and is then kept as a safety copy.
    It may be damaged in any way.
    """
    workspace.require("restore")
    root, source = workspace.path, one_source(source)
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
        manifest = unpack(source, swap.new)
        restored = Workspace(swap.new, workspace.actor)
        require_whole_backup(restored, source, portion(progress, 0.3, 0.5))
        lines = _enter_restore(workspace, restored, source, manifest)
        _keep_key(root, swap.new)
        origin = Path(manifest.workspace) if manifest else source.parent.parent
        lines += _erase_again(restored, root, origin, source.parent, portion(progress, 0.5, 1))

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


def backup_state(snapshot: Snapshot) -> str:
    """When the workspace was last backed up, and what that backup lacks."""
    last = snapshot.rows(
        "SELECT entry_id, time, actor, summary FROM audit WHERE action = 'back up' "
        "ORDER BY entry_id DESC LIMIT 1"
    )
    if not last:
        return "No backup of this workspace is on record."
    [(entry_id, time, actor, summary)] = last
    [(changes, erasures)] = snapshot.rows(
        """
        SELECT count(*), count(*) FILTER (action = 'erase') FROM audit
        WHERE entry_id > $last AND action NOT IN ('restore', 'sign in', 'sign out', 'download')
        """,
        last=entry_id,
    )
    since = f"It lacks {counted(changes, 'later change')}." if changes else "It is up to date."
    advice = " One is an erasure: back up again, so that a restore repeats it." * bool(erasures)
    when = local_time(time, snapshot.site.time_zone)
    return f"{when:%Y-%m-%d %H:%M}, {actor}: {summary}. {since}{advice}"


def _referred_to(snapshot: Snapshot, root: Path) -> list[str]:
    models = [root / "models" / name for (name,) in snapshot.rows("SELECT model_id FROM models")]
    files = [file.relative_to(root).as_posix() for model in models for file in model.glob("*")]
    return [path for (path,) in snapshot.rows("SELECT path FROM parts ORDER BY path")] + files


def _enter_restore(
    present: Workspace, restored: Workspace, source: Path, manifest: Manifest | None
) -> list[str]:
    contents = _contents(restored.read())
    lines = [f"Restored {contents} from {source.name}."]
    with restored.write("restore") as change:
        if manifest:  # a backup is entered in the trail only after the trail has been packed
            change.insert(
                "audit",
                entry_id=change.next_id("audit", "entry_id"),
                time=manifest.made_at,
                actor=manifest.made_by,
                action="back up",
                summary=f"Backed up {contents} to {source.name}",
            )
        change.summary = lines[0]
        try:
            with present.read_catalogue() as catalogue:
                keep_access(catalogue, change)
        except BotsieveError:  # the catalogue is damaged, or of a newer format
            lines.append("People and tokens are as in the backup: check them before you serve.")
    return lines


def _keep_key(root: Path, restored: Path) -> None:
    """A backup that was made while the key was elsewhere must not take it away."""
    lacks_it = (root / "key").exists() and not (restored / "key").exists()
    if lacks_it and stored_key_id(root) == stored_key_id(restored):
        shutil.copy(root / "key", restored / "key")


def _erase_again(
    restored: Workspace, root: Path, origin: Path, backups: Path, progress: Progress
) -> list[str]:
    """Repeat the erasures that either workspace knows of, or the backups beside this one."""
    key, lines = key_id(restored.path), []
    known = {e.erasure_id: e for record in _in_backups(backups, key) for e in record}
    for folder in dict.fromkeys([root, origin]):
        # One that has lost its key's id is still known by its place.
        if (stored_key_id(folder) or (key if folder == origin else None)) == key:
            try:
                known |= {erasure.erasure_id: erasure for erasure in past_erasures(folder)}
            except Damaged:
                lines.append(
                    f"{folder / ERASURES_FILE} is damaged: erase again whoever was erased after "
                    "the newest backup."
                )
    for erasure in past_erasures(restored.path):
        known.pop(erasure.erasure_id, None)
    if missed := sorted(known.values(), key=lambda erasure: erasure.at):
        erased = apply_erasures(restored, missed, progress)
        lines.append(f"Applied {counted(len(missed), 'later erasure')} again. {erased.summary}")
    return lines


def _in_backups(folder: Path, key: str) -> Iterator[list[Erasure]]:
    for file in folder.glob("*.zip"):
        with suppress(OSError, *UNREADABLE), zipfile.ZipFile(file) as archive:
            if archive.read("key-id").decode() == key:
                yield ERASURES.validate_json(archive.read(ERASURES_FILE))


def _contents(snapshot: Snapshot) -> str:
    decisions = snapshot.value("SELECT count(*) FROM live_decisions")
    return (
        f"{counted(snapshot.count('clicks'), 'click')}, "
        f"{counted(snapshot.count('requests'), 'request')} and {counted(decisions, 'decision')}"
    )
