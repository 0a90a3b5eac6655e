"""The steps that bring a workspace of an older format up to the present one.

To change the stored format, change `schema/*.sql` and append a step that does the same to an
existing workspace. Model cards carry a format of their own: a step that raises it rewrites both
the table `models` and each `card.json`.
"""

from collections.abc import Callable

import duckdb

from botsieve.workspace.storage.swap import Swap

Migration = Callable[[duckdb.DuckDBPyConnection, Swap], None]
"""Changes a copy of the catalogue, and writes changed files to `swap.replacement(file)`."""

STEPS: list[Migration] = []
"""The first takes format 1 to 2."""


def present_format() -> int:
    return len(STEPS) + 1


def migrate(database: duckdb.DuckDBPyConnection, swap: Swap, stored_format: int) -> None:
    for step in STEPS[stored_format - 1 :]:
        step(database, swap)
    database.execute("UPDATE format SET version = ?", [present_format()])
