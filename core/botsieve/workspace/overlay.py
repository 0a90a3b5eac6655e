"""The workspace as it would be with some more rows, which are stored nowhere."""

import uuid

import duckdb
import pyarrow as pa

from botsieve.workspace.period import Period
from botsieve.workspace.snapshot import Snapshot


class OverlaySnapshot(Snapshot):
    """A snapshot in whose queries `table` holds `rows` too. Its list of parts does not know them.

    A row that has a stored one's values in the columns of `key` is that row, and is not added.
    `stored` may itself be an overlay, of another table.
    """

    def __init__(self, stored: Snapshot, table: str, key: str, rows: pa.Table) -> None:
        vars(self).update(vars(stored), revision=uuid.uuid4().hex)
        self._under, self._table = stored, table
        self._added = stored.arrow(f"FROM given ANTI JOIN {table} USING ({key})", given=rows)

    def near(self, period: Period) -> Snapshot:
        return self

    def cursor(self) -> duckdb.DuckDBPyConnection:
        # A temporary view is private to its cursor, and hides the shared one of the same name.
        return (
            self._under.cursor()
            .register(f"added_{self._table}", self._added)
            .execute(
                f"CREATE OR REPLACE TEMPORARY VIEW {self._table} AS "
                f"FROM memory.main.{self._table} UNION ALL BY NAME FROM added_{self._table}"
            )
        )
