"""What an export holds: rows, or a text."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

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

    def headed(self, names: list[str]) -> Table:
        """With other names for its columns. They may be users' text, which stays out of SQL."""
        schema = self.schema.empty_table().rename_columns(names).schema
        batches = (batch.rename_columns(names) for batch in self.batches)
        return replace(self, schema=schema, batches=batches)


@dataclass(frozen=True)
class Document:
    """An export that is not a table."""

    text: str
    contents: str
    """What it holds, as in "12 entries"."""
    remark: str = ""


def query(snapshot: Snapshot, sql: str, /, **arguments: Any) -> Table:
    """The rows of a query, whose arguments are those of any other."""
    schema = snapshot.arrow(f"FROM ({sql}) LIMIT 0", **arguments).schema
    rows = snapshot.value(f"SELECT count(*) FROM ({sql})", **arguments)
    return Table(schema, snapshot.batches(sql, _BATCH_ROWS, **arguments), rows)
