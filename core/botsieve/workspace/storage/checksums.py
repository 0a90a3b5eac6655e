"""The size and CRC-32 of every data file and model file, by which damage is told."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb

from botsieve.errors import BotsieveError
from botsieve.wording import counted

_NAMED = 5


@dataclass(frozen=True)
class Checksum:
    path: str
    """Relative to the workspace, with forward slashes."""
    size: int
    crc: int

    def fault(self, root: Path, *, sound_before_ns: int = 0) -> str | None:
        """What is wrong with the file. One last written before that time goes by its size alone."""
        try:
            status = (root / self.path).stat()
            if status.st_size != self.size:
                return f"{self.path} has {status.st_size:,} bytes, not {self.size:,}"
            if status.st_mtime_ns >= sound_before_ns and _crc(root / self.path) != self.crc:
                return f"{self.path} has changed since it was written"
        except FileNotFoundError:
            return f"{self.path} is missing"
        except OSError as error:
            return f"{self.path} cannot be read ({error.strerror})"
        return None


class Damaged(BotsieveError):
    """Files of the workspace are missing, or are not as they were written."""

    def __init__(self, root: Path, faults: Sequence[str]) -> None:
        super().__init__(
            f"The workspace {root} is damaged: {listed(faults)}. On the server, `botsieve verify` "
            "checks every file, and `botsieve restore BACKUP --damaged-only` puts back those that "
            "a backup holds. `botsieve restore BACKUP --replace` brings back the whole backup."
        )
        self.root, self.faults = root, faults

    def __reduce__(self) -> tuple[object, ...]:  # a cluster's worker sends it home
        return Damaged, (self.root, self.faults)


def listed(faults: Sequence[str]) -> str:
    more = [f"and {counted(len(faults) - _NAMED, 'more file')}"] if len(faults) > _NAMED else []
    return "; ".join([*faults[:_NAMED], *more])


def stored_checksums(database: duckdb.DuckDBPyConnection) -> list[Checksum]:
    return [Checksum(*row) for row in database.execute("FROM checksums ORDER BY path").fetchall()]


def update_checksums(
    database: duckdb.DuckDBPyConnection, root: Path, replacements: Path | None = None
) -> None:
    """Enter the files that have just been listed, and drop those that no longer are.

    `replacements` is the folder of a swap, whose files count in place of their namesakes.
    """
    changes = database.execute(
        """
        SELECT path, parts.path IS NOT NULL FROM parts FULL JOIN checksums USING (path)
        WHERE checksums.path IS NULL OR (parts.path IS NULL AND checksums.path LIKE 'data/%')
        UNION ALL
        SELECT 'models/' || model_id, true FROM models
        WHERE model_id NOT IN (SELECT split_part(path, '/', 2) FROM checksums)
        """
    ).fetchall()
    gone = [path for path, is_listed in changes if not is_listed]
    new = {
        file.relative_to(root).as_posix(): file
        for path, is_listed in changes
        for file in _files(root / path)
        if is_listed
    }
    if replacements:
        for path in {*new, *(known.path for known in stored_checksums(database))} - {*gone}:
            if (replacements / path).exists():
                new[path] = replacements / path
    if gone or new:
        database.execute("DELETE FROM checksums WHERE path IN ?::VARCHAR[]", [[*gone, *new]])
    for path, file in new.items():
        row = [path, file.stat().st_size, _crc(file)]
        database.execute("INSERT INTO checksums VALUES (?, ?, ?)", row)


def _files(path: Path) -> Iterator[Path]:
    if path.is_dir():
        yield from (file for file in path.rglob("*") if file.is_file())
    elif path.exists():
        yield path


def _crc(file: Path) -> int:
    crc = 0
    with file.open("rb") as content:
        while block := content.read(2**20):
            crc = zlib.crc32(block, crc)
    return crc
