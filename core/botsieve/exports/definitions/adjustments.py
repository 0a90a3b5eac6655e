"""The adjustments that a month carries."""

from __future__ import annotations

from typing import TYPE_CHECKING

from botsieve.exports.contents import Table, query
from botsieve.exports.definition import Export

if TYPE_CHECKING:
    from botsieve.billing.ledger import Books


def adjustments(books: Books) -> Table:
    return query(
        books.snapshot,
        f"""
        SELECT number, carried_in, corrects, version, store_id, store_name, carried.clicks, amount,
            currency, cause, carried.reason, decision_id, decided_by, reverses, entered_at
        FROM ({books.adjustments}) AS carried LEFT JOIN decisions USING (decision_id)
        ORDER BY number
        """,
    )


EXPORT = Export(
    name="adjustments",
    title="Adjustments",
    description="The corrections to closed months that this one carries.",
    make=adjustments,
    group="Billing",
    position=40,
    needs_whole_logs=True,
    numbers_adjustments=True,
)
