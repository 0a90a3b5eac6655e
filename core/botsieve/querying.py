"""Free SQL over documented views, for those who own the workspace's folder. It changes nothing."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import pyarrow as pa

from botsieve.billing.ledger import Books, billing_months, open_books
from botsieve.billing.statements import statement
from botsieve.errors import BotsieveError
from botsieve.exports.contents import Table
from botsieve.exports.definition import Export
from botsieve.exports.destinations import Destination
from botsieve.exports.export import write_export
from botsieve.review.frames import exact_frame
from botsieve.review.queue import queue_in
from botsieve.workspace import Workspace

_QUEUE = "click_id, time, case_id, causes, evidence, score, amount, status"
_BILLED = "click_id, time, store_id, store_name, amount, status, decision_id"


def _queue(books: Books) -> str:
    snapshot = books.snapshot
    months = snapshot.months("clicks") or ["1900-01"]  # an empty month gives the columns

    def rows() -> pa.Table:
        frames = (queue_in(snapshot, month) for month in months)
        return pa.concat_tables(
            snapshot.arrow(f"SELECT {_QUEUE} FROM q", q=each) for each in frames
        )

    return f"FROM {snapshot.lend('queue', rows)}"


def _ledger(books: Books) -> str:
    months = [books.of_month(month) for month in billing_months(books.snapshot)] or [books]
    return " UNION ALL ".join(f"SELECT {_BILLED} FROM ({month.standings})" for month in months)


WORKED_OUT: dict[str, Callable[[Books], str]] = {
    "queue": _queue,
    "ledger": _ledger,
    "statements": statement,
}
"""The views that are not stored. Each is made only for a query that names it."""


def sql(workspace: Workspace, query: str, **parameters: Any) -> pd.DataFrame:
    """Run one SELECT over the documented views. A keyword is bound to `$name`."""
    return exact_frame(_rows(workspace, query, **parameters))


def write_query(workspace: Workspace, query: str, output: str | Path) -> str:
    """Save its rows as an export's are, and say what was written."""

    def make(books: Books) -> Table:
        rows = _rows(workspace, query)
        if Path(output).suffix != ".parquet":
            rows = pa.table([_flat(books, column) for column in rows.columns], rows.column_names)
        return Table(rows.schema, iter(rows.to_batches()), len(rows))

    one_off = Export(name="query", title="Query", description="", make=make, group=None)
    return write_export(workspace, one_off, Destination(output), None, {})


def _flat(books: Books, column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A cell cannot hold a list, a map, an interval or bytes, so those become text."""
    kinds = pa.types.is_nested, pa.types.is_interval, pa.types.is_binary, pa.types.is_time
    if not any(is_kind(column.type) for is_kind in kinds):
        return column
    return books.snapshot.arrow("SELECT c::VARCHAR FROM given", given=pa.table({"c": column}))[0]


def _rows(workspace: Workspace, query: str, /, **parameters: Any) -> pa.Table:
    workspace.require("run SQL")
    books = open_books(workspace, None)
    try:
        kinds = [statement.type for statement in duckdb.extract_statements(query)]
        if kinds != [duckdb.StatementType.SELECT]:
            raise BotsieveError("The views are read-only: give one SELECT statement.")
        with books.snapshot.cursor() as cursor:  # its temporary views end with it
            for name, view in WORKED_OUT.items():
                if re.search(rf"\b{name}\b", query, re.IGNORECASE):
                    cursor.execute(f"CREATE TEMPORARY VIEW {name} AS {view(books)}")
            return cursor.sql(query, params=parameters).to_arrow_table()
    except duckdb.Error as error:
        raise BotsieveError(f"The query failed. {error}") from None
