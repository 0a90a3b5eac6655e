"""What a click is worth: its own price, else the dated rate for its store and category."""

from decimal import Decimal
from typing import Any

import pandas as pd

AS_BILLED = """
    SELECT click_id, time, amount FROM closed_clicks SEMI JOIN live_closings USING (closing_id)
    UNION ALL
    SELECT click_id, time, amount FROM adjusted_clicks SEMI JOIN live_closings USING (closing_id)
"""
"""A closed month's click keeps the amount that it was billed at, whatever the rates are now."""


def with_amounts(rows_sql: str) -> str:
    """Add the column `amount` to rows that have `time`, `store_id`, `category_id` and `price`.

    It is the price; else the rate for the store and category, the store, the category, or all
    clicks, in that order; else NULL. The result is a query for a `Snapshot`, in no set order.
    """
    return f"""
        SELECT dated.* EXCLUDE (rate_day),
            coalesce(price, of_both.rate, of_store.rate, of_category.rate, of_all.rate) AS amount
        FROM (
            SELECT *, if(price IS NULL, local(time)::DATE, NULL) AS rate_day FROM ({rows_sql})
        ) AS dated
        LEFT JOIN rate_spans AS of_both
            ON of_both.store_id = dated.store_id AND of_both.category_id = dated.category_id
            AND rate_day >= of_both.first_day AND rate_day < of_both.until
        LEFT JOIN (FROM rate_spans WHERE category_id IS NULL) AS of_store
            ON of_store.store_id = dated.store_id
            AND rate_day >= of_store.first_day AND rate_day < of_store.until
        LEFT JOIN (FROM rate_spans WHERE store_id IS NULL) AS of_category
            ON of_category.category_id = dated.category_id
            AND rate_day >= of_category.first_day AND rate_day < of_category.until
        LEFT JOIN (FROM rate_spans WHERE store_id IS NULL AND category_id IS NULL) AS of_all
            ON rate_day >= of_all.first_day AND rate_day < of_all.until
    """


def money(amount: Decimal | float | None, currency: str, *, signed: bool = False) -> str:
    """An amount for people to read, as in "1,234.50 SEK". Exports keep every decimal."""
    if amount is None or pd.isna(amount):
        return "no price"
    return f"{_cents(amount):{'+' * signed}z,} {currency}"


def rounded(amounts: "pd.Series[Any]") -> "pd.Series[float]":
    """For a table on a page. Left to the browser, 34.555 would show as 34.55 and not as `money`."""
    cents = [None if pd.isna(amount) else _cents(amount) for amount in amounts]
    return pd.Series(cents, amounts.index, dtype=float)


def _cents(amount: Decimal | float) -> Decimal:
    return Decimal(str(amount)).quantize(Decimal("0.01"), "ROUND_HALF_UP")
