"""A store's orders in a month: in all against an earlier month, and by the kind of click."""

from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

import pandas as pd

from botsieve.filters.columns import column_named
from botsieve.filters.terms import equal
from botsieve.orders.conversions import COUNTED, Conversions, with_orders
from botsieve.review.selection import selected
from botsieve.workspace import Snapshot
from botsieve.workspace.period import first_day

_MOST_SOURCES = 8


@dataclass(frozen=True)
class StoreOrders:
    orders: int
    value: Decimal | None
    in_all: Conversions | None
    """At the rate of `compared_with`. The store's own rate in the month would say nothing."""
    compared_with: str | None
    """The month before, or None for the site's other stores."""
    parts: pd.DataFrame
    """The flagged clicks, the rest and the largest sources, at the store's rate in the month:
    `part`, `clicks`, `orders`, `expected`, and the interval of their ratio, `low` and `high`."""


def store_orders(snapshot: Snapshot, month: str, store_id: str) -> StoreOrders | None:
    """None where the store reports no orders for the month's clicks."""
    rows = selected(
        snapshot, snapshot.period(month), equal("store_id", store_id), {"orders", "flagged"}
    )
    splits = snapshot.frame(
        f"""
        WITH own AS (
            SELECT *, flagged OR state IN ('confirmed', 'removed') AS suspect,
                coalesce({column_named(snapshot, "source").sql}, 'No known source') AS sent_by
            FROM ({rows.sql})
        )
        SELECT coalesce(sent_by, if(suspect, 'Flagged or removed', 'All other clicks')) AS part,
            sent_by IS NOT NULL AS is_source, count(*) AS clicks, count(expected_orders) AS judged,
            sum(orders)::BIGINT AS all_orders, sum(order_value) AS value, {COUNTED}
        FROM own GROUP BY GROUPING SETS (suspect, sent_by)
        ORDER BY is_source, suspect DESC, clicks DESC, part LIMIT {2 + _MOST_SOURCES}
        """,
        **rows.arguments,
    )
    whole = splits[~splits["is_source"]]
    if not (orders := int(whole["all_orders"].sum())):
        return None
    earlier = f"{first_day(month) - timedelta(days=1):%Y-%m}"
    own = _usual(snapshot, earlier, "store_id = $store", store_id)
    basis, clicks = own if own[0] else _usual(snapshot, month, "store_id <> $store", store_id)
    due = int(whole["judged"].sum()) * basis / max(clicks, 1)
    worth = whole["value"].dropna()
    return StoreOrders(
        orders,
        Decimal(f"{worth.sum():.2f}") if len(worth) else None,
        Conversions(int(whole["counted_orders"].sum()), due, basis) if due else None,
        earlier if own[0] else None,
        _with_intervals(whole if splits["is_source"].sum() == 1 else splits),
    )


def _usual(snapshot: Snapshot, month: str, stores: str, store_id: str) -> tuple[int, int]:
    """Some stores' orders and clicks, among the clicks that have an expectation."""
    period = snapshot.period(month)
    clicks = f"FROM clicks WHERE time >= $start AND time < $end AND {stores}"
    [counts] = snapshot.rows(
        f"""
        SELECT coalesce(sum(orders), 0), count(*) FROM ({with_orders(snapshot, period, clicks)})
        WHERE expected_orders IS NOT NULL
        """,
        store=store_id,
        **period.bounds,
    )
    return counts


def _with_intervals(splits: pd.DataFrame) -> pd.DataFrame:
    parts = splits[["part", "clicks", "counted_orders", "expected"]]
    each = map(Conversions, parts["counted_orders"], parts["expected"])
    intervals = pd.DataFrame([some.interval for some in each], parts.index, ["low", "high"])
    return parts.rename(columns={"counted_orders": "orders"}).join(
        intervals[parts["expected"] >= 1]
    )
