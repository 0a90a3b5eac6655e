"""Each store's statement, month by month."""

from __future__ import annotations

from typing import TYPE_CHECKING

from botsieve.exports.contents import Table, query
from botsieve.exports.definition import Export

if TYPE_CHECKING:
    from botsieve.billing.ledger import Books


def stores(books: Books) -> Table:
    from botsieve.billing.statements import statement

    rows = books.snapshot.arrow(statement(books))
    return query(books.snapshot, "FROM stores ORDER BY month, store_id, currency", stores=rows)


EXPORT = Export(
    name="stores",
    title="Stores",
    description="Gross, removed and billable clicks, credit and amount due.",
    make=stores,
    group="Billing",
    position=30,
    needs_whole_logs=True,
)
