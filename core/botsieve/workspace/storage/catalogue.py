"""The small DuckDB file that lists the bulk files and holds decisions and the audit trail.

A process that has it open shuts out all others, so it is only ever opened under the workspace's
lock, and briefly. Opening it finishes a stopped swap, and migrates an older format.
"""

import uuid
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

import duckdb

from botsieve.columns.tables import TABLES
from botsieve.errors import BotsieveError
from botsieve.workspace.storage.copies import keep_safety_copy
from botsieve.workspace.storage.migrations import migrate, present_format
from botsieve.workspace.storage.swap import Swap, finish_swap, swapping
from botsieve.workspace.transaction import Transaction

FILE_NAME = "catalogue.duckdb"

_TO_MEMORY = "COPY FROM DATABASE catalogue TO memory; DETACH catalogue"


def create(root: Path) -> None:
    """Build it aside and move it into place, so that a crash leaves no half-made workspace."""
    finish_swap(root)
    if (root / FILE_NAME).exists():
        return
    if any(root.glob("data/*/*/*.parquet")):
        # A new catalogue would list none of them, and they would be swept away.
        raise BotsieveError(
            f"{root} has data files but no {FILE_NAME}. Restore a backup into another folder."
        )
    scripts = sorted(files("botsieve.workspace").joinpath("schema").iterdir(), key=str)
    with swapping(root) as swap, _connect(root) as database:
        database.execute("CREATE SCHEMA layout")
        for name, table in TABLES.items():
            columns = ", ".join(f'"{column.name}" {column.type}' for column in table.columns)
            database.execute(f"CREATE TABLE layout.{name} ({columns})")
        for script in scripts:
            database.execute(script.read_text(encoding="utf-8"))
        database.execute("INSERT INTO format VALUES (?)", [present_format()])
        replace(swap, database)


def open_for_writing(root: Path) -> duckdb.DuckDBPyConnection:
    return _open(root, "READ_WRITE").execute("USE catalogue")


def copy_to_memory(root: Path) -> duckdb.DuckDBPyConnection:
    return _open(root, "READ_ONLY").execute(_TO_MEMORY)


def replace(swap: Swap, database: duckdb.DuckDBPyConnection, deleting: Iterable[Path] = ()) -> None:
    """Commit the swap, with a catalogue in memory as a new file: one with no trace of old rows."""
    file = swap.replacement(swap.root / FILE_NAME)
    database.execute(
        f"ATTACH {literal(file)} AS fresh; COPY FROM DATABASE memory TO fresh; "
        "CHECKPOINT fresh; DETACH fresh"
    )
    swap.commit([swap.root / f"{FILE_NAME}.wal", *deleting])


def literal(text: str | Path) -> str:
    """Text as a SQL constant, for the statements that take no parameters."""
    return "'" + str(text).replace("'", "''") + "'"


def _connect(root: Path) -> duckdb.DuckDBPyConnection:
    spill = root / f"spill-{uuid.uuid4().hex}"  # made only if a query outgrows the memory
    database = duckdb.connect(
        config={"autoinstall_known_extensions": False, "temp_directory": str(spill)}
    )
    return database.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false")


def _open(root: Path, mode: str) -> duckdb.DuckDBPyConnection:
    finish_swap(root)
    database, stored_format = _attach(root, mode)
    if stored_format == present_format():
        return database
    with database:
        if stored_format > present_format():
            raise BotsieveError(
                f"The workspace {root} has format {stored_format}, and this Botsieve reads up to "
                f"{present_format()}. Upgrade Botsieve to open it."
            )
        _upgrade(root, database.execute(_TO_MEMORY), stored_format)
    return _attach(root, mode)[0]


def _attach(root: Path, mode: str) -> tuple[duckdb.DuckDBPyConnection, int]:
    database = _connect(root)
    try:
        database.execute(f"ATTACH {literal(root / FILE_NAME)} AS catalogue ({mode})")
        [(stored_format,)] = database.execute("SELECT version FROM catalogue.format").fetchall()
    except duckdb.Error as error:
        database.close()
        raise BotsieveError(
            f"The workspace {root} cannot be opened. Close any other program that has its "
            f"catalogue open; if that is damaged, restore a backup. DuckDB says: {error}"
        ) from error
    return database, stored_format


def _upgrade(root: Path, database: duckdb.DuckDBPyConnection, stored_format: int) -> None:
    with swapping(root) as swap:
        migrate(database, swap, stored_format)
        copy = keep_safety_copy(root, f"format-{present_format()}")
        change = Transaction(root, database, "Botsieve")
        change.summary = (
            f"Upgraded the workspace from format {stored_format} to {present_format()}. "
            f"It is kept as it was in {copy.relative_to(root).as_posix()}"
        )
        change.record("upgrade")
        replace(swap, database)
