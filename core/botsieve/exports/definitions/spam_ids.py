"""The confirmed clicks, in the form that a database joins on."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from botsieve.exports.contents import Table, query
from botsieve.exports.definition import Export

if TYPE_CHECKING:
    from botsieve.billing.ledger import Books


def spam_ids(books: Books) -> Table:
    rows = query(
        books.snapshot,
        f"""
        SELECT click_id, time, decision_id, status <> 'removed before import' AS credited
        FROM ({books.standings})
        WHERE decision_id IN (SELECT decision_id FROM decisions WHERE verdict = 'spam')
        ORDER BY time, click_id
        """,
    )
    return replace(rows, exact=True)


EXPORT = Export(
    name="spam-ids",
    title="Spam ids",
    description="The confirmed clicks' exact ids, for the billing database to join on.",
    make=spam_ids,
    group="Billing",
    position=20,
)
