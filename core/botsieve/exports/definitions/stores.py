"""Each store's statement, month by month."""

from __future__ import annotations

from typing import TYPE_CHECKING

from botsieve.exports.contents import Table, query
from botsieve.exports.definition import Export

if TYPE_CHECKING:
    from botsieve.billing.ledger import Books


def stores(books: Books) -> Table:
    from botsieve.billing.ledger import billing_months
    from botsieve.billing.statements import statement

    months = [] if books.month else billing_months(books.snapshot)
    statements = [statement(one) for one in [*map(books.of_month, months)] or [books]]
    union = " UNION ALL ".join(f"({sql})" for sql in statements)
    return query(books.snapshot, f"FROM ({union}) ORDER BY month, store_id, currency")


EXPORT = Export(
    name="stores",
    title="Stores",
    description="Gross, removed and billable clicks, credit and amount due.",
    make=stores,
    group="Billing",
    position=30,
    needs_whole_logs=True,
)
