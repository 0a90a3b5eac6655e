"""Gross, invalid and net clicks and money, month by month."""

from __future__ import annotations

from typing import TYPE_CHECKING

from botsieve.exports.contents import Table, query
from botsieve.exports.definition import Export

if TYPE_CHECKING:
    from botsieve.billing.ledger import Books


def trend(books: Books) -> Table:
    from botsieve.billing.trend import trend_of

    return query(books.snapshot, "FROM months", months=trend_of(books))


EXPORT = Export(
    name="trend",
    title="Trend",
    description="Each month's gross, invalid and net clicks and money.",
    make=trend,
    group=None,
    position=34,
    needs_whole_logs=True,
)
