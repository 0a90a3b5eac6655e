"""Whether the month's spam rate, or a store's, is far from that of earlier months."""

import math
from functools import lru_cache

import pandas as pd

from botsieve.billing.checks import Check
from botsieve.billing.ledger import Books, billing_months
from botsieve.billing.statements import Totals, store_totals

_EARLIER_MONTHS = 3
_FAR_RATIO = 2
_FAR_DEVIATIONS = 4


def check_spam_rates(books: Books, month: str, totals: Totals) -> tuple[Check, Check]:
    earlier = _earlier_stores(books, month)
    return _month_rate(totals, earlier), _store_rates(store_totals(books), earlier)


def _earlier_stores(books: Books, month: str) -> pd.DataFrame:
    """Each store's clicks in the last few months, less those that nobody has reviewed."""
    months = [other for other in billing_months(books.snapshot) if other < month]
    counts = [_counts(books.of_month(other)) for other in months[-_EARLIER_MONTHS:]]
    reviewed = [stores for stores in counts if stores["removed"].sum()]
    if not reviewed:
        return pd.DataFrame({"gross": [], "removed": []})
    return pd.concat(reviewed).groupby(level=0).sum()


@lru_cache(maxsize=8)
def _counts(books: Books) -> pd.DataFrame:
    return books.snapshot.frame(
        f"""
        SELECT coalesce(store_id, '') AS store_id, count(*) AS gross,
            count(*) FILTER (status <> 'billable') AS removed
        FROM ({books.statuses}) GROUP BY 1
        """
    ).set_index("store_id")


def _month_rate(totals: Totals, earlier: pd.DataFrame) -> Check:
    title = "The month's spam rate"
    removed = f"{totals.removed / max(totals.gross_clicks, 1):.2%} of the clicks are removed"
    if earlier.empty:
        return Check(title, True, f"{removed}. There is no reviewed month to compare with.")
    before, gross_before = earlier["removed"].sum(), earlier["gross"].sum()
    far = _far_apart(totals.removed, totals.gross_clicks, before, gross_before)
    link = "far from" if far else "against"
    return Check(
        title, not far, f"{removed}, {link} {before / gross_before:.2%} in earlier months."
    )


def _store_rates(stores: pd.DataFrame, earlier: pd.DataFrame) -> Check:
    title = "The stores' spam rates"
    if earlier.empty:
        return Check(title, True, "There is no reviewed month to compare with.")
    names = stores.groupby("store_id")["store_name"].first().dropna()
    clicks = stores["gross_clicks"]
    counts = pd.DataFrame({"gross": clicks, "removed": clicks - stores["billable_clicks"]})
    counts = counts.groupby(stores["store_id"].fillna("")).sum()
    both = counts.join(earlier.add_suffix("_before"), how="inner")
    odd = tuple(
        f"{names.get(store, store)}: {removed / gross:.1%} of {gross:,} clicks, "
        f"against {before / gross_before:.1%}"
        for store, gross, removed, gross_before, before in both.sort_values(
            "removed", ascending=False, kind="stable"
        ).itertuples()
        if store and _far_apart(removed, gross, before, gross_before)
    )
    if odd:
        return Check(title, False, "These stores' rates are far from their earlier months.", odd)
    return Check(title, True, "No store's rate is far from its earlier months.")


def _far_apart(removed: int, gross: int, removed_before: int, gross_before: int) -> bool:
    """Whether one rate is twice the other, and by more than chance (a two-proportion test)."""
    if not gross or not gross_before:
        return False
    low, high = sorted([removed / gross, removed_before / gross_before])
    pooled = (removed + removed_before) / (gross + gross_before)
    deviation = math.sqrt(pooled * (1 - pooled) * (1 / gross + 1 / gross_before))
    return bool(high >= _FAR_RATIO * low and high - low > _FAR_DEVIATIONS * deviation)
