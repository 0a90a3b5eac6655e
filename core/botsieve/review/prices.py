"""What a click is worth: its own price, else the dated rate for its store and category."""

from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache, partial
from itertools import groupby, pairwise
from typing import Any

import pandas as pd
import pyarrow as pa

from botsieve.workspace import Snapshot

AS_BILLED = """
    SELECT click_id, time, amount FROM closed_clicks SEMI JOIN live_closings USING (closing_id)
    UNION ALL
    SELECT click_id, time, amount FROM adjusted_clicks SEMI JOIN live_closings USING (closing_id)
"""
"""A closed month's click keeps the amount that it was billed at, whatever the rates are now."""

_KINDS = (("store_id", "category_id"), ("store_id",), ("category_id",), ())
"""What a rate can be for, in the order in which they count."""
_MANY_SPANS = 16
_SPANS = pa.schema(
    {
        "store_id": pa.string(),
        "category_id": pa.string(),
        "first_day": pa.date32(),
        "until": pa.date32(),
        "rate": pa.decimal128(18, 6),
    }
)


def with_amounts(snapshot: Snapshot, rows_sql: str) -> str:
    """Add the column `amount` to rows that have `time`, `store_id`, `category_id` and `price`.

    It is the price; else the rate for the store and category, the store, the category, or all
    clicks, in that order; else NULL. The result is a query for this snapshot, in no set order.
    """
    joins = _rate_joins(snapshot)
    return f"""
        SELECT dated.* EXCLUDE (rate_day),
            coalesce({", ".join(["price", *(f"{name}.rate" for name in joins)])}) AS amount
        FROM (
            SELECT *, if(price IS NULL, local(time)::DATE, NULL) AS rate_day FROM ({rows_sql})
        ) AS dated
        {" ".join(joins.values())}
    """


@lru_cache(maxsize=4)
def _rate_joins(snapshot: Snapshot) -> dict[str, str]:
    """One for each kind of rate that is in use, by the name that it joins."""
    rates = snapshot.rows("FROM rates ORDER BY store_id, category_id, valid_from")
    spans = {key: _spans(list(own)) for key, own in groupby(rates, key=lambda rate: rate[:2])}
    joins = {}
    for number, columns in enumerate(_KINDS):
        named = "store_id" in columns, "category_id" in columns
        own = {
            key: each for key, each in spans.items() if tuple(k is not None for k in key) == named
        }
        if not own:
            continue
        rows = [
            dict(zip(_SPANS.names, (*key, *span), strict=True)) for key in own for span in own[key]
        ]
        name = f"rates_{number}"
        table = snapshot.lend(name, partial(pa.Table.from_pylist, rows, _SPANS))
        on = [
            *(f"{name}.{each} = dated.{each}" for each in columns),
            f"rate_day >= {name}.first_day",
        ]
        # A plain join tries each of a key's spans for every click. The other sorts the clicks.
        if max(map(len, own.values())) <= _MANY_SPANS:
            kind, on = "LEFT", [*on, f"rate_day < {name}.until"]
        else:
            kind = "ASOF LEFT"
        joins[name] = f"{kind} JOIN {table} AS {name} ON {' AND '.join(on)}"
    return joins


def _spans(rates: list[tuple[Any, ...]]) -> list[tuple[date, date, Decimal | None]]:
    """Rows of `rates`, by their first day, cut into spans that neither overlap nor leave a gap.

    Of two rates, the one that began later holds.
    """
    waiting = [
        (first, last + timedelta(days=1) if last and last < date.max else date.max, rate)
        for *_, first, last, rate in reversed(rates)
    ]
    edges = sorted({date.max, *(day for *days, _ in waiting for day in days)})
    begun, spans = [], []
    for first, until in pairwise(edges):
        while waiting and waiting[-1][0] <= first:
            begun.append(waiting.pop())
        while begun and begun[-1][1] <= first:
            begun.pop()
        spans.append((first, until, begun[-1][2] if begun else None))
    return spans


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
