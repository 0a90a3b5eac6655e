"""The model's opinion of each click."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from botsieve.errors import BotsieveError
from botsieve.exports.contents import Table
from botsieve.exports.definition import Export

if TYPE_CHECKING:
    from botsieve.billing.ledger import Books


def click_scores(books: Books) -> Table:
    from botsieve.exports.click_sources import with_sources

    rows = with_sources(
        books,
        f"""
        SELECT click_id, time, ip, score, flagged, provisional, model_id, store_id, status
        FROM ({books.ledger}) WHERE score IS NOT NULL
        """,
    )
    if books.closing or not (unscored := books.clicks - rows.rows):
        return rows
    if not rows.rows:
        raise BotsieveError("These clicks have no scores yet. Score them first.")
    return replace(rows, remark=f"Clicks with no score yet are left out: {unscored:,}.")


def _unscored(books: Books) -> str | None:
    scored = books.snapshot.parts("click_scores", books.snapshot.period(books.month))
    return None if books.closing or scored else "These clicks are not scored yet."


EXPORT = Export(
    name="click-scores",
    title="Click scores",
    description="Every scored click, and whether it is flagged.",
    make=click_scores,
    group="Analysis",
    position=110,
    most_clicks_in_browser=1_000_000,
    hindrance=_unscored,
)
