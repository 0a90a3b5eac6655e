"""The clicks of each adjustment. A reversal shares those of the one that it cancels."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from botsieve.exports.contents import Table, query
from botsieve.exports.definition import Export

if TYPE_CHECKING:
    from botsieve.billing.ledger import Books


def adjusted_ids(books: Books) -> Table:
    rows = query(
        books.snapshot,
        f"""
        WITH lines AS (
            SELECT click_id, time, carried.number, carried_in, currency, line.amount,
                if(reverses IS NULL, change, -change) AS change
            FROM ({books.adjustments}) AS carried
            JOIN adjusted_clicks AS line ON line.number = coalesce(reverses, carried.number)
        )
        SELECT click_id, time, number, carried_in, change,
            if(change > 0, amount, -amount) AS amount, currency
        FROM lines ORDER BY number, time, click_id
        """,
    )
    return replace(rows, exact=True)


EXPORT = Export(
    name="adjusted-ids",
    title="Adjusted ids",
    description="The clicks behind each adjustment, for the billing database.",
    make=adjusted_ids,
    group="Billing",
    position=50,
    needs_whole_logs=True,
    numbers_adjustments=True,
)
