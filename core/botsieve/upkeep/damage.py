"""Find the files that are missing or changed, and put them back or give them up."""

from pathlib import Path

from botsieve.errors import BotsieveError
from botsieve.progress import Progress, portion, silent
from botsieve.upkeep.archive import not_whole, one_source, unpack, unpack_one
from botsieve.upkeep.exclusive_access import exclusive_access
from botsieve.wording import counted
from botsieve.workspace import Part, Workspace
from botsieve.workspace.keys import key_fault, key_remark
from botsieve.workspace.privacy import past_erasures
from botsieve.workspace.queries import Queries
from botsieve.workspace.storage.checksums import Checksum, Damaged, listed, stored_checksums
from botsieve.workspace.storage.swap import scratch_folder, swapping

_SCORES = ("click_scores", "click_flags", "user_scores")
_REPLACEABLE = ("clicks", "requests", "rejected_rows", *_SCORES)


def verify(workspace: Workspace, backup: Path | None = None, *, progress: Progress = silent) -> str:
    """Read every file of the workspace, or of a backup, and refuse if any is damaged."""
    if backup is None:
        with workspace.turn("upkeep"), workspace.read_catalogue() as catalogue:
            files = require_whole(catalogue, progress)
        return f"The workspace is whole: {_checked(files)}. {key_remark(workspace.path)}".strip()
    source = one_source(backup)
    with scratch_folder(workspace.path) as folder:
        unpack(source, folder)
        files = require_whole_backup(Workspace(folder), source, portion(progress, 0.5, 1))
    return f"{source} is whole: {_checked(files)}."


def require_whole(catalogue: Queries, progress: Progress) -> list[Checksum]:
    """Check the files that the catalogue lists, the key and the record of erasures."""
    files, root = _checksums(catalogue), catalogue.root
    faults = list(_damaged(root, files, progress).values())
    if fault := key_fault(root):
        faults.append(fault)
    try:
        past_erasures(root)
    except Damaged as error:
        faults += error.faults
    if faults:
        raise Damaged(root, faults)
    return files


def require_whole_backup(unpacked: Workspace, source: Path, progress: Progress) -> list[Checksum]:
    try:
        with unpacked.read_catalogue() as catalogue:
            return require_whole(catalogue, progress)
    except Damaged as error:
        raise not_whole(source, f"{listed(error.faults)}. Try an earlier one.") from error


def restore_damaged(workspace: Workspace, backup: Path, *, progress: Progress = silent) -> str:
    """Put back the damaged files that a backup holds as they were. Later work is kept.

    An erasure gives a file a new name or checksum, so nobody who was erased comes back.
    """
    workspace.require("restore")
    root, source = workspace.path, one_source(backup)
    with exclusive_access(workspace), swapping(root) as swap:
        with workspace.read_catalogue() as catalogue:
            damaged = _damaged(root, _checksums(catalogue), progress)
        if not damaged:
            return "No data file or model file is damaged, so nothing was changed."
        for file in damaged:
            unpack_one(source, file.path, swap.new)
        lacking = [file for file in damaged if file.fault(swap.new)]
        for file in lacking:
            (swap.new / file.path).unlink(missing_ok=True)
        said = f"Put back {counted(len(damaged) - len(lacking), 'damaged file')} from {source.name}"
        if len(lacking) < len(damaged):
            with workspace.turn("catalogue"):
                swap.commit()
            with workspace.write("repair") as change:
                change.summary = said
    if lacking:
        raise BotsieveError(
            f"{said}. It has no sound copy of the rest: {listed([damaged[f] for f in lacking])}. "
            "Try a newer backup, or give them up with `botsieve verify --write-off`."
        )
    return f"{said}."


def write_off(workspace: Workspace, *, progress: Progress = silent) -> str:
    """Go on without the damaged files, where importing, scoring or training makes them again."""
    workspace.require("repair")
    with exclusive_access(workspace):
        with workspace.read_catalogue() as catalogue:
            damaged = _damaged(workspace.path, _checksums(catalogue), progress)
            parts = [Part(*row) for row in catalogue.rows("FROM parts ORDER BY path")]
        if not damaged:
            return "No data file or model file is damaged, so nothing was changed."
        paths = [file.path for file in damaged]
        lost = [part for part in parts if part.path in paths]
        if records := [part.path for part in lost if part.table_name not in _REPLACEABLE]:
            raise BotsieveError(
                f"Nothing was written off. Decisions and bills rest on {listed(records)}, which "
                "only a backup can bring back."
            )
        months = {part.month for part in lost}
        scores = [part for part in parts if part.table_name in _SCORES and part.month in months]
        losses = [f"{counted(p.rows, 'row')} of {p.table_name} in {p.month}" for p in lost]
        losses += [path for path in paths if path.startswith("models/")]
        with workspace.write("repair") as change:
            change.list_parts([], replacing={*lost, *scores})
            change.execute("DELETE FROM checksums WHERE path IN $paths::VARCHAR[]", paths=paths)
            change.summary = f"Wrote off as damaged: {', '.join(losses)}"
    return (
        f"{change.summary}. Before you bill, import the logs of lost clicks and requests again, "
        "train a lost model again, and score."
    )


def _checksums(catalogue: Queries) -> list[Checksum]:
    with catalogue.cursor() as cursor:
        return stored_checksums(cursor)


def _damaged(root: Path, files: list[Checksum], progress: Progress) -> dict[Checksum, str]:
    faults = {}
    for done, file in enumerate(files):
        progress(done / len(files), "Checking the files")
        if fault := file.fault(root):
            faults[file] = fault
    return faults


def _checked(files: list[Checksum]) -> str:
    megabytes = sum(file.size for file in files) / 1e6
    return f"the catalogue and {counted(len(files), 'file')} ({megabytes:,.1f} MB) were checked"
