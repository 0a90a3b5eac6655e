"""What an export holds: rows, or a text."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pyarrow as pa

    from botsieve.workspace import Snapshot

_BATCH_ROWS = 100_000


@dataclass(frozen=True)
class Table:
    """Rows that can be read once. Times are naive UTC, as they are stored."""

    schema: pa.Schema
    batches: Iterator[pa.RecordBatch]
    rows: int
    exact: bool = False
    """For a database: no text is altered to keep a spreadsheet from running it."""
    remark: str = ""


@dataclass(frozen=True)
class Document:
    """An export that is not a table."""

    text: str
    contents: str
    """What it holds, as in "12 entries"."""
    remark: str = ""


def query(snapshot: Snapshot, sql: str, /, **tables: pa.Table) -> Table:
    """The rows of a query, which may read the given tables by name."""

    def batches() -> Iterator[pa.RecordBatch]:
        with snapshot.cursor() as cursor:
            for name, table in tables.items():
                cursor.register(name, table)
            yield from cursor.sql(sql).to_arrow_reader(_BATCH_ROWS)

    schema = snapshot.arrow(f"FROM ({sql}) LIMIT 0", **tables).schema
    return Table(schema, batches(), snapshot.value(f"SELECT count(*) FROM ({sql})", **tables))
