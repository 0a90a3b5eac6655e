"""An export as a database table: replaced in one transaction, so it is safe to repeat."""

from typing import Any

import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy.dialects import mysql

from botsieve.connections.databases import Database
from botsieve.errors import BotsieveError
from botsieve.exports.contents import Table

MONTH = "export_month"
"""The month that a row was exported for, or NULL with all months. It marks a table as ours."""

_ROWS_AN_INSERT = 5_000


def write_table(rows: Table, database: Database, name: str, month: str | None) -> None:
    """A month takes the place of that month's rows, and all months that of every row."""
    own, schema = database.table(name)
    columns = [sa.Column(field.name, _type_of(field)) for field in rows.schema]
    wanted = sa.Table(own, sa.MetaData(), *columns, sa.Column(MONTH, sa.String(7)), schema=schema)
    with database.connected(writing=True) as connection:
        wanted.create(connection, checkfirst=True)
        connection.commit()  # MySQL would anyway
        present = [column["name"] for column in sa.inspect(connection).get_columns(own, schema)]
        _require_ours(name, present, rows.schema.names)
        stored_month = wanted.c[MONTH]
        if month and connection.scalar(sa.select(1).where(stored_month.is_(None)).limit(1)):
            raise BotsieveError(
                f"The table {name} holds all months. Leave out the month, or use another table."
            )
        connection.execute(wanted.delete().where(stored_month == month if month else sa.true()))
        # A table from an earlier release lacks the columns that have been added since.
        kept = [column for column in rows.schema.names if column in present]
        for batch in rows.batches:
            for start in range(0, len(batch), _ROWS_AN_INSERT):
                some = batch.slice(start, _ROWS_AN_INSERT).select(kept).to_pylist()
                connection.execute(wanted.insert(), [row | {MONTH: month} for row in some])
        connection.commit()


def _require_ours(name: str, present: list[str], exported: list[str]) -> None:
    """A slip in the table's name must not empty a table that holds something else."""
    theirs = [column for column in present if column != MONTH]
    if MONTH not in present or theirs != exported[: len(theirs)]:
        raise BotsieveError(
            f"The table {name} was not made by this export, so it is left alone. Name a new table.",
            option="table",
        )


def _type_of(field: pa.Field) -> sa.types.TypeEngine[Any]:
    kind = field.type
    if pa.types.is_timestamp(kind):
        return sa.DateTime().with_variant(mysql.DATETIME(fsp=6), "mysql", "mariadb")
    if pa.types.is_decimal(kind):
        return sa.Numeric(kind.precision, kind.scale)
    for holds, column in (
        (pa.types.is_boolean, sa.Boolean),
        (pa.types.is_integer, sa.BigInteger),
        (pa.types.is_floating, sa.Double),
        (pa.types.is_date, sa.Date),
    ):
        if holds(kind):
            return column()
    return sa.Text()
