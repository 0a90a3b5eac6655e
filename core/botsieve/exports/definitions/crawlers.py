"""The confirmed users' weeks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from botsieve.exports.contents import Table, query
from botsieve.exports.definition import Export

if TYPE_CHECKING:
    from botsieve.billing.ledger import Books


def crawlers(books: Books) -> Table:
    return query(
        books.snapshot,
        f"""
        SELECT user_id, period_start, coalesce(decided.score, weeks.score) AS score, pattern,
            reason, decided_by, decided_at, decision_id, kind, decisions.model_id, requests, ip,
            country, decided.group_id, decided.stretch_start, decided.stretch_end
        FROM ({books.weeks}) AS weeks
        JOIN decided_users AS decided USING (user_id, period_start, decision_id)
        JOIN decisions USING (decision_id)
        WHERE verdict = 'spam' ORDER BY period_start, user_id
        """,
    )


EXPORT = Export(
    name="crawlers",
    title="Confirmed crawlers",
    description="Each confirmed user and week, with the decision.",
    make=crawlers,
    group="Blocking",
    position=70,
)
