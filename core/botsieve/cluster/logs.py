"""Clicks or requests in Parquet files on shared storage, as they are handed to a worker."""

import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import pairwise
from pathlib import Path
from typing import Self

import duckdb
import pyarrow as pa

from botsieve.workspace import Part, Period, Snapshot, Workspace
from botsieve.workspace.storage.catalogue import literal
from botsieve.workspace.storage.parts import write_part


class Borrowed(Snapshot):
    """The workspace with its settings and lists, but with these files as the rows of `table`."""

    def __init__(self, root: Path, table: str, files: Sequence[str]) -> None:
        vars(self).update(vars(Workspace(root, "worker").read()), revision=uuid.uuid4().hex)
        listed = f"read_parquet([{', '.join(map(literal, files))}], hive_partitioning = false)"
        self._view = f"CREATE TEMPORARY VIEW {table} AS FROM "
        self._view += listed if files else f"layout.{table}"

    def near(self, period: Period) -> Snapshot:
        return self

    def cursor(self) -> duckdb.DuckDBPyConnection:
        return super().cursor().execute(self._view)


@dataclass(frozen=True)
class Log:
    """Files in the stored columns. It holds only their names, so it is cheap to send."""

    root: Path
    """The workspace that lends its settings and models."""
    table: str
    folder: Path
    """Where the parts' paths start."""
    parts: tuple[Part, ...]

    @classmethod
    def stored(cls, snapshot: Snapshot, table: str) -> Self:
        return cls(snapshot.root, table, snapshot.root, tuple(snapshot.parts(table)))

    @property
    def rows(self) -> int:
        return sum(part.rows for part in self.parts)

    @property
    def span(self) -> Period:
        """From the first row to just after the last. There must be one."""
        first = min(part.first_time for part in self.parts if part.first_time)
        last = max(part.last_time for part in self.parts if part.last_time)
        return Period(first, last + timedelta(microseconds=1))

    def during(self, period: Period) -> Self:
        """Only the files that may hold rows of the period."""
        return self.only(
            part
            for part in self.parts
            if part.first_time and part.last_time
            if part.first_time < period.end and part.last_time >= period.start
        )

    def only(self, parts: Iterable[Part]) -> Self:
        return replace(self, parts=tuple(parts))

    def stretches(self, period: Period, count: int) -> list[Period]:
        """What the files cover of the period, cut into equal lengths of time."""
        if not (files := self.during(period)).parts:
            return []
        start, end = max(period.start, files.span.start), min(period.end, files.span.end)
        edges = sorted({end, *(start + (end - start) * n // count for n in range(count))})
        return [Period(*ends) for ends in pairwise(edges)]

    def write(self, table: str, query: str, **tables: pa.Table) -> Part:
        """A new file in the folder, with the query's rows in the table's columns."""
        snapshot = self.open()
        with snapshot.cursor() as cursor:
            for name, rows in tables.items():
                cursor.register(name, rows)
            return write_part(
                cursor, self.folder, table, snapshot.columns(table), "any", cursor.sql(query), ""
            )

    def open(self) -> Snapshot:
        return Borrowed(self.root, self.table, [str(self.folder / p.path) for p in self.parts])
