"""The confirmed clicks, with their decisions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from botsieve.exports.contents import Table
from botsieve.exports.definition import Export

if TYPE_CHECKING:
    from botsieve.billing.ledger import Books


def spam(books: Books) -> Table:
    from botsieve.exports.click_sources import with_sources

    return with_sources(
        books,
        f"""
        SELECT click_id, ledger.time, ledger.ip, ledger.store_id, store_name,
            coalesce(decided.score, ledger.score) AS score, reason, decided_by, decided_at,
            decision_id, method, kind, decisions.model_id, ledger.user_id, status, amount,
            '{books.currency}' AS currency
        FROM ({books.ledger}) AS ledger
        JOIN decided_clicks AS decided USING (click_id, decision_id)
        JOIN decisions USING (decision_id)
        WHERE verdict = 'spam'
        """,
    )


EXPORT = Export(
    name="spam",
    title="Confirmed spam",
    description="Each confirmed click, with who decided, when and why.",
    make=spam,
    group="Billing",
    position=10,
)
