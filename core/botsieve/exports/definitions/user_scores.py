"""The model's opinion of each user's week."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from botsieve.exports.contents import Table, query
from botsieve.exports.definition import Export

if TYPE_CHECKING:
    from botsieve.billing.ledger import Books


def user_scores(books: Books) -> Table:
    rows = query(
        books.snapshot,
        f"""
        SELECT user_id, period_start, score, flagged, pattern, top_reason, requests, ip, country,
            weeks.model_id, verdict, own_score, group_id, stretch_start, stretch_end
        FROM ({books.weeks}) AS weeks LEFT JOIN decisions USING (decision_id)
        WHERE score IS NOT NULL ORDER BY period_start, user_id
        """,
    )
    if books.snapshot.count("requests") and not books.snapshot.count("user_scores"):
        return replace(rows, remark="The users have no scores yet. Score them first.")
    return rows


EXPORT = Export(
    name="user-scores",
    title="User scores",
    description="One row for each user and week.",
    make=user_scores,
    group="Analysis",
    position=130,
)
