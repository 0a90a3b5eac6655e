"""Working room for one import or take-back: a folder, and a database that spills into it."""

import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb

from botsieve.ingest.options import TableName
from botsieve.workspace import Snapshot, Workspace
from botsieve.workspace.storage.swap import scratch_folder

_MEMORY_LIMIT = "1500MB"


@dataclass(frozen=True)
class Scratch:
    workspace: Workspace
    snapshot: Snapshot
    table: TableName
    folder: Path
    database: duckdb.DuckDBPyConnection
    """Its view `stored` holds the table's rows, with `part`, the index of each row's file."""
    is_dry_run: bool

    def beside(self, table: TableName) -> AbstractContextManager["Scratch"]:
        """Room for the same job's rows of another table."""
        return _scratch_in(self.folder, self.workspace, table, is_dry_run=self.is_dry_run)


@contextmanager
def open_scratch(workspace: Workspace, table: TableName) -> Iterator[Scratch]:
    """Imports take turns, so that two of them never both find the same row new."""
    folder = workspace.path / "importing"
    with workspace.turn("import"):
        shutil.rmtree(folder, ignore_errors=True)  # left by an import that was killed
        folder.mkdir(exist_ok=True)
        try:
            with _scratch_in(folder, workspace, table, is_dry_run=False) as scratch:
                yield scratch
        finally:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def open_dry_run(workspace: Workspace, table: TableName) -> Iterator[Scratch]:
    """For rows that will not be stored. It waits for nobody, and its view `stored` is empty."""
    with (
        scratch_folder(workspace.path) as folder,
        _scratch_in(folder, workspace, table, is_dry_run=True) as scratch,
    ):
        yield scratch


@contextmanager
def _scratch_in(
    folder: Path, workspace: Workspace, table: TableName, *, is_dry_run: bool
) -> Iterator[Scratch]:
    with duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "memory_limit": _MEMORY_LIMIT,
            "temp_directory": str(folder / f"spill-{table}"),
        }
    ) as database:
        database.execute("SET enable_progress_bar = false")
        snapshot = workspace.read()
        # An order is merged as a row whose label is unknown.
        columns = "*, NULL::TINYINT AS label" if table == "orders" else "*"
        if not is_dry_run and (parts := snapshot.parts(table)):
            files = [str(workspace.path / part.path) for part in parts]
            stored = database.read_parquet(files, hive_partitioning=False)
            stored.select(f"{columns}, file_index AS part").create_view("stored")
        else:
            empty = snapshot.arrow(f"SELECT {columns}, 0 AS part FROM layout.{table}")
            database.register("stored", empty)
        yield Scratch(workspace, snapshot, table, folder, database, is_dry_run)
