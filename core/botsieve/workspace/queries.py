"""SQL with named parameters, for readers and writers alike."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import pandas as pd
import pyarrow as pa

from botsieve.workspace.keys import workspace_key
from botsieve.workspace.period import ALWAYS, Period
from botsieve.workspace.privacy import PrivacySettings
from botsieve.workspace.settings import Section
from botsieve.workspace.storage.parts import Part

S = TypeVar("S", bound=Section)


class Queries(ABC):
    """A keyword argument is bound to `$name`; a frame or Arrow table becomes the table `name`."""

    root: Path
    """The workspace's folder."""

    @abstractmethod
    def cursor(self) -> AbstractContextManager[duckdb.DuckDBPyConnection]:
        """A connection for this thread, for work that takes several statements."""

    def frame(self, sql: str, /, **arguments: Any) -> pd.DataFrame:
        with self._bound(arguments) as (cursor, parameters):
            return cursor.execute(sql, parameters).df()

    def arrow(self, sql: str, /, **arguments: Any) -> pa.Table:
        with self._bound(arguments) as (cursor, parameters):
            return cursor.sql(sql, params=parameters).to_arrow_table()

    def batches(self, sql: str, size: int, /, **arguments: Any) -> Iterator[pa.RecordBatch]:
        """For a result too large to hold. Nothing is read until the first is asked for."""
        with self._bound(arguments) as (cursor, parameters):
            yield from cursor.sql(sql, params=parameters).to_arrow_reader(size)

    def rows(self, sql: str, /, **arguments: Any) -> list[tuple[Any, ...]]:
        with self._bound(arguments) as (cursor, parameters):
            return cursor.execute(sql, parameters).fetchall()

    def value(self, sql: str, /, **arguments: Any) -> Any:
        """The first column of the first row, or None where there is no row."""
        rows = self.rows(sql, **arguments)
        return rows[0][0] if rows else None

    def settings(self, section: type[S]) -> S:
        stored = self.value("SELECT value FROM settings WHERE section = $s", s=section.section)
        return section.model_validate_json(stored or "{}")

    def as_stored(self, identity: str) -> str:
        """A canonical address or a user id, as its hash where the workspace stores only those."""
        hashed = identity and self.settings(PrivacySettings).hash_identities
        return workspace_key(self.root).pseudonym(identity) if hashed else identity

    def parts(self, table: str, period: Period = ALWAYS) -> list[Part]:
        """The table's files that may hold rows of the period."""
        query = "FROM parts WHERE table_name = $table ORDER BY month, first_time, path"
        listed = (Part(*row) for row in self.rows(query, table=table))
        return [part for part in listed if part.may_hold(period.start, period.end)]

    def _connection(self) -> AbstractContextManager[duckdb.DuckDBPyConnection]:
        return self.cursor()

    @contextmanager
    def _bound(
        self, arguments: dict[str, Any]
    ) -> Iterator[tuple[duckdb.DuckDBPyConnection, dict[str, Any]]]:
        tables = {k: v for k, v in arguments.items() if isinstance(v, pd.DataFrame | pa.Table)}
        with self._connection() as cursor:
            for name, table in tables.items():
                cursor.register(name, table)
            yield cursor, {k: v for k, v in arguments.items() if k not in tables}
            for name in tables:
                cursor.unregister(name)
