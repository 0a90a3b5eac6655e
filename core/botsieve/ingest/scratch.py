"""Working room for one import or take-back: a folder, and a database that spills into it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb

from botsieve.ingest.options import TableName
from botsieve.workspace import Snapshot, Workspace

_MEMORY_LIMIT = "2GB"


@dataclass(frozen=True)
class Scratch:
    workspace: Workspace
    snapshot: Snapshot
    table: TableName
    folder: Path
    database: duckdb.DuckDBPyConnection
    """Its view `stored` holds the table's rows, with `part`, the index of each row's file."""


@contextmanager
def open_scratch(workspace: Workspace, table: TableName) -> Iterator[Scratch]:
    """Imports take turns, so that two of them never both find the same row new."""
    folder = workspace.path / "importing"
    config: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "memory_limit": _MEMORY_LIMIT,
        "temp_directory": str(folder / "spill"),
    }
    with workspace.turn("import"):
        shutil.rmtree(folder, ignore_errors=True)  # left by an import that was killed
        folder.mkdir(exist_ok=True)
        try:
            with duckdb.connect(config=config) as database:
                database.execute("SET enable_progress_bar = false")
                snapshot = workspace.read()
                _stored_rows(database, workspace, snapshot, table).create_view("stored")
                yield Scratch(workspace, snapshot, table, folder, database)
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _stored_rows(
    database: duckdb.DuckDBPyConnection, workspace: Workspace, snapshot: Snapshot, table: str
) -> duckdb.DuckDBPyRelation:
    files = [str(workspace.path / part.path) for part in snapshot.parts(table)]
    if not files:
        return database.from_arrow(snapshot.arrow(f"SELECT *, 0 AS part FROM layout.{table}"))
    return database.read_parquet(files, hive_partitioning=False).select("*, file_index AS part")
