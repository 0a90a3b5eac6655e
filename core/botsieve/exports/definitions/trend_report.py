"""The trend on one page, for a manager."""

from __future__ import annotations

from typing import TYPE_CHECKING

from botsieve.exports.contents import Document
from botsieve.exports.definition import Export

if TYPE_CHECKING:
    from botsieve.billing.ledger import Books


def report(books: Books) -> Document:
    from botsieve.exports.trend_report import trend_report

    return trend_report(books)


EXPORT = Export(
    name="trend-report",
    title="Trend report",
    description="Invalid clicks and credits by month, store and source, on one page.",
    make=report,
    group=None,
    position=35,
    suffixes=(".html", ".htm"),
    needs_whole_logs=True,
)
