"""The small DuckDB file that lists the bulk files and holds decisions and the audit trail.

A process that has it open shuts out all others, so it is only ever opened under the workspace's
lock, and briefly.
"""

import tempfile
import uuid
from importlib.resources import files
from pathlib import Path

import duckdb

from botsieve.errors import BotsieveError

FORMAT_VERSION = 1
FILE_NAME = "catalogue.duckdb"


def create(root: Path) -> None:
    """Build it aside and move it into place, so that a crash leaves no half-made workspace."""
    scripts = sorted(files("botsieve.workspace").joinpath("schema").iterdir(), key=str)
    with tempfile.TemporaryDirectory(dir=root) as aside:
        with _attach(Path(aside), read_only=False) as database:
            database.execute("USE catalogue; BEGIN; CREATE SCHEMA layout")
            for script in scripts:
                database.execute(script.read_text(encoding="utf-8"))
            database.execute("INSERT INTO format VALUES (?)", [FORMAT_VERSION])
            database.commit()
        (Path(aside) / FILE_NAME).replace(root / FILE_NAME)


def open_for_writing(root: Path) -> duckdb.DuckDBPyConnection:
    database = _attach(root, read_only=False)
    _refuse_newer_format(database, root)
    return database.execute("USE catalogue")


def copy_to_memory(root: Path) -> duckdb.DuckDBPyConnection:
    database = _attach(root, read_only=True)
    _refuse_newer_format(database, root)
    return database.execute("COPY FROM DATABASE catalogue TO memory; DETACH catalogue")


def literal(text: str | Path) -> str:
    """Text as a SQL constant, for the statements that take no parameters."""
    return "'" + str(text).replace("'", "''") + "'"


def _attach(root: Path, *, read_only: bool) -> duckdb.DuckDBPyConnection:
    spill = root / f"spill-{uuid.uuid4().hex}"  # made only if a query outgrows the memory
    database = duckdb.connect(
        config={"autoinstall_known_extensions": False, "temp_directory": str(spill)}
    )
    database.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false")
    mode = "READ_ONLY" if read_only else "READ_WRITE"
    return database.execute(f"ATTACH {literal(root / FILE_NAME)} AS catalogue ({mode})")


def _refuse_newer_format(database: duckdb.DuckDBPyConnection, root: Path) -> None:
    [(version,)] = database.execute("SELECT version FROM catalogue.format").fetchall()
    if version > FORMAT_VERSION:
        database.close()
        raise BotsieveError(
            f"The workspace {root} has format {version}, and this Botsieve reads up to "
            f"{FORMAT_VERSION}. Upgrade Botsieve to open it."
        )
