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
from botsieve.workspace.storage.checksums import Damaged, stored_checksums
from botsieve.workspace.storage.copies import keep_safety_copy
from botsieve.workspace.storage.disk import is_read_only
from botsieve.workspace.storage.migrations import migrate, present_format
from botsieve.workspace.storage.swap import Swap, finish_swap, swapping, working_folder
from botsieve.workspace.transaction import Transaction

FILE_NAME = "catalogue.duckdb"

_TO_MEMORY = "COPY FROM DATABASE catalogue TO memory; DETACH catalogue"


def create(root: Path) -> None:
    """Build it aside and move it into place, so that a crash leaves no half-made workspace."""
    finish_swap(root)
    # A new catalogue in place of a lost one would list no data files, and they would be swept away.
    if (root / FILE_NAME).exists() or any(root.glob("data/*/*/*.parquet")):
        return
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
    return _to_memory(root, _open(root, "READ_ONLY"))


def require_sound_data(root: Path, database: duckdb.DuckDBPyConnection, *, thorough: bool) -> None:
    """Unless `thorough`, only files that were touched after the last write are read through."""
    since = 0 if thorough else (root / FILE_NAME).stat().st_mtime_ns
    files = [file for file in stored_checksums(database) if file.path.startswith("data/")]
    if faults := [fault for file in files if (fault := file.fault(root, sound_before_ns=since))]:
        raise Damaged(root, faults)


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
    # It is made only if a query outgrows the memory.
    spill = working_folder(root) / f"spill-{uuid.uuid4().hex}"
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
        if is_read_only(root):
            raise BotsieveError(
                f"The workspace {root} has format {stored_format} and is read-only, so it cannot "
                "be upgraded. Open it once with write access, or work on a copy."
            )
        _upgrade(root, _to_memory(root, database), stored_format)
    return _attach(root, mode)[0]


def _attach(root: Path, mode: str) -> tuple[duckdb.DuckDBPyConnection, int]:
    if not (root / FILE_NAME).exists():
        raise BotsieveError(
            f"{root} has data files but no {FILE_NAME}. Restore a backup over it with "
            "`botsieve restore BACKUP --replace`."
        )
    database = _connect(root)
    try:
        database.execute(f"ATTACH {literal(root / FILE_NAME)} AS catalogue ({mode})")
        [(stored_format,)] = database.execute("SELECT version FROM catalogue.format").fetchall()
    except duckdb.Error as error:
        database.close()
        raise _cannot_open(root, error) from error
    return database, stored_format


def _to_memory(root: Path, database: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyConnection:
    try:
        return database.execute(_TO_MEMORY)
    except duckdb.IOException as error:  # each block has a checksum
        database.close()
        raise _cannot_open(root, error) from error


def _cannot_open(root: Path, error: duckdb.Error) -> BotsieveError:
    return BotsieveError(
        f"The workspace {root} cannot be opened. Close any other program that has its "
        f"{FILE_NAME} open; if that is damaged, restore a backup. DuckDB says: {error}"
    )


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
