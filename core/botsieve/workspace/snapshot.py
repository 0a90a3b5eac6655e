"""Reading: a private, unchanging picture of the workspace, which locks nobody out."""

import hashlib
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from botsieve.errors import BotsieveError
from botsieve.workspace.period import ALWAYS, Period
from botsieve.workspace.queries import Queries, S
from botsieve.workspace.settings import Section, SiteSettings
from botsieve.workspace.storage import catalogue
from botsieve.workspace.storage.checksums import Damaged
from botsieve.workspace.storage.parts import Part
from botsieve.workspace.storage.swap import revision_of
from botsieve.workspace.wall_clock import wall_clock_sql

_FILES = """
    SELECT table_name, list(path ORDER BY month, first_time, path) FILTER (path IS NOT NULL)
    FROM duckdb_tables() LEFT JOIN parts USING (table_name)
    WHERE schema_name = 'layout' GROUP BY table_name
"""
_LOGS = ("clicks", "requests")
_WORTH_SPARING = 8
_OF_DAMAGE = (duckdb.Error, duckdb.IOException, duckdb.InvalidInputException, UnicodeDecodeError)


class Snapshot(Queries):
    """The catalogue copied into memory, with a view over each bulk table's listed files.

    Queries may use `local(time)`, the wall-clock time in the workspace's zone, and
    `month_of(time)`. A snapshot can be shared between threads.
    """

    def __init__(self, root: Path, revision: str) -> None:
        self.root = root
        self.revision = revision
        """Differs after every write, so it can key a cache."""
        self._database = catalogue.copy_to_memory(root)
        self._stored_revision = revision_of(root)
        self._lending, self._lent = threading.RLock(), set[str]()
        catalogue.require_sound_data(root, self._database, thorough=False)
        self._near: dict[tuple[str, ...], Snapshot] = {}
        self._parts = {table: Queries.parts(self, table) for table in _LOGS}
        self._settings: dict[type[Section], Any] = {}
        self.site = Queries.settings(self, SiteSettings)
        self._database.execute(
            f"""
            SET GLOBAL parquet_metadata_cache = true;
            CREATE MACRO local(t) AS {wall_clock_sql(self.site.time_zone)};
            CREATE MACRO month_of(t) AS strftime(local(t), '%Y-%m');
            """
        )
        for table, paths in self.rows(_FILES):
            self._make_view("main", table, paths or ())

    def cursor(self) -> duckdb.DuckDBPyConnection:
        return self._database.cursor()

    def settings(self, section: type[S]) -> S:
        if section not in self._settings:
            self._settings[section] = super().settings(section)
        kept: S = self._settings[section]
        return kept

    def parts(self, table: str, period: Period = ALWAYS) -> list[Part]:
        if table not in _LOGS:
            return super().parts(table, period)
        return [part for part in self._parts[table] if part.may_hold(period.start, period.end)]

    def near(self, period: Period) -> "Snapshot":
        """The same, but `clicks` and `requests` may lack the rows outside the period.

        A query opens every file of a view, which with years of daily imports is most of its time.
        """
        files = {table: [part.path for part in self.parts(table, period)] for table in _LOGS}
        key = tuple(path for paths in files.values() for path in paths)
        if sum(len(self.parts(table)) for table in _LOGS) - len(key) < _WORTH_SPARING:
            return self
        with self._lending:
            if key not in self._near:
                self.rows(f"CREATE SCHEMA {(schema := f'near_{len(self._near)}')}")
                for table, paths in files.items():
                    self._make_view(schema, table, paths)
                self._near[key] = _Near(self, schema)
        return self._near[key]

    def _make_view(self, schema: str, table: str, paths: Iterable[str]) -> None:
        files = ", ".join(catalogue.literal(self.root / path) for path in paths)
        source = (
            f"read_parquet([{files}], hive_partitioning = false)" if files else f"layout.{table}"
        )
        self.rows(f"CREATE VIEW {schema}.{table} AS FROM {source}")

    @contextmanager
    def _connection(self) -> Iterator[duckdb.DuckDBPyConnection]:
        try:
            with self.cursor() as cursor:
                yield cursor
        except Exception as error:
            if type(error) in _OF_DAMAGE:  # DuckDB seldom names the file, and never the remedy
                self._require_sound_data()
            raise

    def _require_sound_data(self) -> None:
        try:
            with self._database.cursor() as cursor:
                catalogue.require_sound_data(self.root, cursor, thorough=True)
        except Damaged as error:
            if revision_of(self.root) == self._stored_revision:
                raise
            raise BotsieveError(
                "The workspace's files changed while they were being read. Try again."
            ) from error

    def scan(self, table: str, period: Period, sql: str, /, **arguments: Hashable) -> pa.Table:
        """A small result of a long query, kept in memory for as long as its files are listed.

        The query reads only this bulk table, and only the period, given as `$start` and `$end`.
        """
        files = tuple(part.path for part in self.parts(table, period))
        kept = _kept(self.root, files, self.site.time_zone, period, sql, *arguments.items())
        if not kept:
            kept.append(self.near(period).arrow(sql, **arguments, **period.bounds))
        return kept[0]

    def lend(self, key: Hashable, make: Callable[[], pa.Table]) -> str:
        """The name under which this snapshot's queries can read rows that were worked out."""
        name = f"lent.t{hashlib.sha256(repr(key).encode()).hexdigest()[:20]}"
        with self._lending:
            if name not in self._lent:
                self.rows("ATTACH IF NOT EXISTS ':memory:' AS lent")  # so it is no stored table
                self.rows(f"CREATE TABLE {name} AS FROM given", given=make())
                self._lent.add(name)
        return name

    def columns(self, table: str) -> dict[str, str]:
        """A bulk table's column names and types."""
        return {name: kind for name, kind, *_ in self.rows(f"DESCRIBE layout.{table}")}

    def count(self, table: str) -> int:
        return sum(part.rows for part in self.parts(table))

    def holds_traffic(self) -> bool:
        return bool(self.count("clicks") or self.count("requests"))

    def months(self, table: str, period: Period = ALWAYS) -> list[str]:
        """The months in which a bulk table has files with rows for the period, oldest first."""
        return sorted({part.month for part in self.parts(table, period) if part.rows})

    def span(self, table: str) -> Period | None:
        """From a bulk table's first row to just after its last, if it has any."""
        [(first, last)] = self.rows(
            """
            SELECT min(first_time), max(last_time) + INTERVAL 1 MICROSECOND
            FROM parts WHERE table_name = $table
            """,
            table=table,
        )
        return Period(first, last) if first else None

    def period(self, month: str | None) -> Period:
        """A month in the workspace's time zone, or all time."""
        return ALWAYS if month is None else Period.of_month(month, self.site.time_zone)

    @property
    def simulated(self) -> bool:
        """Whether the workspace holds simulated data. If so, it holds no other."""
        return bool(self.value("SELECT bool_or(simulated) FROM live_imports"))


class _Near(Snapshot):
    def __init__(self, whole: Snapshot, schema: str) -> None:
        vars(self).update(vars(whole))
        self._whole, self._schema = whole, schema

    def cursor(self) -> duckdb.DuckDBPyConnection:
        return self._whole.cursor().execute(f"SET search_path = '{self._schema},main'")

    def near(self, period: Period) -> Snapshot:
        return self._whole.near(period)


@lru_cache(maxsize=64)
def _kept(*_: Hashable) -> list[pa.Table]:
    """A place for the result of one scan, which outlasts the snapshot that made it."""
    return []
