"""The table of rates, in a form that can be imported again. The Rates page offers it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from botsieve.exports.contents import Table, query
from botsieve.exports.definition import Export

if TYPE_CHECKING:
    from botsieve.billing.ledger import Books


def rates(books: Books) -> Table:
    from botsieve.workspace.billing_settings import BillingSettings

    currency = books.snapshot.settings(BillingSettings).currency
    return query(
        books.snapshot, f"SELECT *, '{currency}' AS currency FROM rates ORDER BY ALL NULLS FIRST"
    )


EXPORT = Export(
    name="rates",
    title="Table of rates",
    description="Every rate as it is now, to edit and import again.",
    make=rates,
    group=None,
    position=150,
    tells_standing=False,
)
