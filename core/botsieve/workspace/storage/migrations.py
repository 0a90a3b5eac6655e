"""The steps that bring a workspace of an older format up to the present one.

To change the stored format, change `schema/*.sql` or `columns/tables.py`, and append a step that
does the same to an existing workspace. Model cards carry a format of their own: a step that raises
it rewrites both the table `models` and each `card.json`.
"""

from collections.abc import Callable

import duckdb

from botsieve.columns.tables import TABLES
from botsieve.workspace.storage.swap import Swap

Migration = Callable[[duckdb.DuckDBPyConnection, Swap], None]
"""Changes a copy of the catalogue, and writes changed files to `swap.replacement(file)`."""


def add_columns(table: str, *names: str) -> Migration:
    """The step for new last columns of clicks or requests. They are empty in the stored rows."""

    def step(database: duckdb.DuckDBPyConnection, swap: Swap) -> None:
        types = {column.name: column.type for column in TABLES[table].columns}
        for name in names:
            database.execute(f'ALTER TABLE layout.{table} ADD COLUMN "{name}" {types[name]}')
        empty = ", ".join(f'NULL::{types[name]} AS "{name}"' for name in names)
        paths = database.execute("SELECT path FROM parts WHERE table_name = ?", [table]).fetchall()
        for (path,) in paths:
            new = swap.replacement(swap.root / path)
            old = new if new.exists() else swap.root / path  # an earlier step may have changed it
            rows = database.read_parquet(str(old), hive_partitioning=False).select(f"*, {empty}")
            rows.write_parquet(str(new), compression="zstd", use_tmp_file=True)

    return step


def _to_format_2(database: duckdb.DuckDBPyConnection, swap: Swap) -> None:
    """Clicks and requests keep more of what a server's log says."""
    shared = ("protocol", "network_kind")
    add_columns("clicks", "referrer", "method", "status", *shared)(database, swap)
    add_columns("requests", *shared, "click_id", "click_import_id")(database, swap)


STEPS: list[Migration] = [_to_format_2]
"""The first takes format 1 to 2."""


def present_format() -> int:
    return len(STEPS) + 1


def migrate(database: duckdb.DuckDBPyConnection, swap: Swap, stored_format: int) -> None:
    for step in STEPS[stored_format - 1 :]:
        step(database, swap)
    database.execute("UPDATE format SET version = ?", [present_format()])
