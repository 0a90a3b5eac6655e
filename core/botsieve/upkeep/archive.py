"""The ZIP file that a backup is, and the folder of a safety copy, which is read the same way."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from botsieve.connections import buckets
from botsieve.connections.locations import in_bucket
from botsieve.errors import BotsieveError
from botsieve.progress import Progress
from botsieve.wording import counted
from botsieve.workspace.storage import catalogue
from botsieve.workspace.storage.copies import copy_stored
from botsieve.workspace.storage.disk import needing_room, written_whole
from botsieve.workspace.storage.swap import outdate_snapshots

_MANIFEST = "botsieve-backup.json"
UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError)


class Manifest(BaseModel):
    made_at: datetime
    made_by: str = "Botsieve"
    workspace: str


def pack(files: dict[str, Path], output: Path, manifest: Manifest, progress: Progress) -> None:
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


@contextmanager
def fetched(location: str | Path) -> Iterator[Path]:
    """A backup in a bucket as a file here, for as long as it is needed. A path is left as it is."""
    if not in_bucket(location):
        yield Path(location)
        return
    # Not in the workspace, whose temporary files a restore clears away.
    with tempfile.TemporaryDirectory() as folder:
        yield buckets.download(str(location), Path(folder))


def one_source(path: Path) -> Path:
    """The backup or safety copy that is meant. A folder stands for its only backup."""
    path = Path(path).expanduser().resolve()
    if not path.exists():
        raise BotsieveError(f"There is no file {path}.")
    if not path.is_dir() or (path / catalogue.FILE_NAME).exists():
        return path
    if len(found := sorted(filter(is_backup, path.glob("*.zip")))) != 1:
        advice = f"Name one, such as {found[-1].name}." if found else "Name a backup's file."
        raise BotsieveError(f"{path} holds {counted(len(found), 'backup')}. {advice}")
    return found[0]


def unpack(source: Path, target: Path) -> Manifest | None:
    """A safety copy has no manifest."""
    manifest = None
    if source.is_dir():
        copy_stored(source, target)
    else:
        with _opened(source) as archive:
            manifest = Manifest.model_validate_json(archive.read(_MANIFEST))
            archive.getinfo(catalogue.FILE_NAME)
            archive.extractall(target)  # which checks that each file is as it was packed
    if (target / "key").exists():
        (target / "key").chmod(0o600)
    outdate_snapshots(target)
    return manifest


def unpack_one(source: Path, name: str, target: Path) -> None:
    """Copy a file of the workspace into the folder `target`, if the source holds it."""
    if source.is_dir():
        if (source / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / name, target / name)
        return
    with _opened(source) as archive:
        if name in archive.namelist():
            archive.extract(name, target)


def is_backup(file: Path) -> bool:
    with suppress(OSError, *UNREADABLE), zipfile.ZipFile(file) as archive:
        return _MANIFEST in archive.namelist()
    return False


def not_whole(source: Path, cause: object) -> BotsieveError:
    return BotsieveError(f"{source} is not a whole Botsieve backup, and cannot be used: {cause}")


@contextmanager
def _opened(source: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(source) as archive:
            yield archive
    except UNREADABLE as error:
        raise not_whole(source, error) from error
