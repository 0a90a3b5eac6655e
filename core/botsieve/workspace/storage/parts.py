"""Bulk rows live in immutable Parquet files, one or more for each table and month."""

import time
import uuid
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import duckdb

from botsieve.workspace.storage.disk import flush, needing_room
from botsieve.workspace.storage.swap import SCRATCH, remove

# A file that is not listed may be one that a running job is about to list, or one that a reader
# with an older snapshot still has in use. After a day it is neither.
_GRACE_S = 24 * 3600


@dataclass(frozen=True)
class Part:
    """One Parquet file. It counts only once a transaction has listed it."""

    path: str
    """Relative to the workspace, with forward slashes."""
    table_name: str
    month: str
    rows: int
    first_time: datetime | None
    last_time: datetime | None
    tag: str
    """What its writer wants to remember of it, such as the inputs that it was made from."""

    def may_hold(self, start: datetime, end: datetime) -> bool:
        """An empty file is in every period."""
        if not (self.first_time and self.last_time):
            return not self.rows
        return self.last_time >= start and self.first_time < end


def write_part(
    cursor: duckdb.DuckDBPyConnection,
    root: Path,
    table: str,
    columns: Mapping[str, str],
    month: str,
    rows: duckdb.DuckDBPyRelation,
    tag: str,
) -> Part:
    """Write `rows` in the table's own column types. A column that they lack is left empty."""
    given = {name: f'"{name}"' for name in rows.columns}
    typed = ", ".join(
        f'CAST({given.get(name, "NULL")} AS {kind}) AS "{name}"' for name, kind in columns.items()
    )
    with new_file(root, table, month) as relative:
        file = root / relative
        rows.project(typed).write_parquet(str(file), compression="zstd")
    clock = "time" if "time" in columns else "period_start::TIMESTAMP"
    summary = cursor.read_parquet(str(file)).aggregate(f"count(*), min({clock}), max({clock})")
    [(count, first, last)] = summary.fetchall()
    return Part(relative, table, month, count, first, last, tag)


@contextmanager
def new_file(root: Path, table: str, month: str) -> Iterator[str]:
    """The path for a part that the caller writes. It is then on the disk whole, or not at all."""
    relative = f"data/{table}/{month}/{uuid.uuid4().hex}.parquet"
    with needing_room(root):
        try:
            (root / relative).parent.mkdir(parents=True, exist_ok=True)
            yield relative
            flush(root / relative)
        except BaseException:
            (root / relative).unlink(missing_ok=True)
            raise


def unlisted_files(root: Path, listed: Collection[str]) -> list[Path]:
    files = root.glob("data/*/*/*.parquet")
    return [file for file in files if file.relative_to(root).as_posix() not in listed]


def sweep_unlisted(root: Path, listed: Collection[str]) -> None:
    """Delete the files that were replaced, or that a crashed job left behind."""
    for path in [*unlisted_files(root, listed), *root.glob(f"{SCRATCH}*")]:
        with suppress(FileNotFoundError):  # a job may clear up after itself meanwhile
            if path.stat().st_mtime < time.time() - _GRACE_S:
                remove(path)
