"""Clicks, flags, money and orders for each value of a column."""

from __future__ import annotations

from typing import TYPE_CHECKING

from botsieve.exports.contents import Table
from botsieve.exports.definition import WHERE, Export, Option

if TYPE_CHECKING:
    from botsieve.billing.ledger import Books


def sources(books: Books, by: str = "source", where: str = "") -> Table:
    from botsieve.exports.filtered import clicks_by

    return clicks_by(books, by, where)


def _columns(books: Books) -> dict[str, str]:
    from botsieve.insight.exploring import columns_to_list

    columns = columns_to_list(books.snapshot).values()
    return {column.name: column.title for column in columns if not column.outcome}


BY = Option(
    "by", "Column", "What sources groups by. Default: source.", _columns, "COLUMN", required=False
)

EXPORT = Export(
    name="sources",
    title="Sources",
    description="Clicks, flags, money and orders for each publisher, or each value of a column.",
    make=sources,
    group="Analysis",
    position=100,
    options=(BY, WHERE),
    needs_whole_logs=True,
)
