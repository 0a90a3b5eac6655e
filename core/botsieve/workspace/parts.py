"""Bulk rows live in immutable Parquet files, one or more for each table and month."""

import os
import time
import uuid
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import duckdb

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


def write_part(
    root: Path,
    table: str,
    columns: Mapping[str, str],
    month: str,
    rows: duckdb.DuckDBPyRelation,
    tag: str,
) -> Part:
    """Write `rows` in the table's own column types. A column that they lack is left empty."""
    relative = f"data/{table}/{month}/{uuid.uuid4().hex}.parquet"
    file = root / relative
    file.parent.mkdir(parents=True, exist_ok=True)
    given = {name: f'"{name}"' for name in rows.columns}
    typed = ", ".join(
        f'CAST({given.get(name, "NULL")} AS {kind}) AS "{name}"' for name, kind in columns.items()
    )
    rows.project(typed).write_parquet(str(file), compression="zstd")
    flush(file)
    clock = "time" if "time" in columns else "period_start::TIMESTAMP"
    with duckdb.connect() as reader:
        summary = reader.read_parquet(str(file)).aggregate(f"count(*), min({clock}), max({clock})")
        [(count, first, last)] = summary.fetchall()
    return Part(relative, table, month, count, first, last, tag)


def flush(file: Path) -> None:
    """Make sure that a file is on the disk before the catalogue refers to it."""
    with file.open("rb+") as written:
        os.fsync(written.fileno())


def sweep_unlisted(root: Path, listed: Collection[str]) -> None:
    """Delete the files that were replaced, or that a crashed job left behind."""
    for file in root.glob("data/*/*/*.parquet"):
        unlisted = file.relative_to(root).as_posix() not in listed
        if unlisted and file.stat().st_mtime < time.time() - _GRACE_S:
            file.unlink()
