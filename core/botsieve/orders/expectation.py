"""A month's orders by click, and what each store's clicks usually lead to."""

from collections.abc import Hashable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa

from botsieve.orders.attribution import DAY, matched_orders
from botsieve.orders.settings import OrderSettings
from botsieve.workspace import Period, Snapshot
from botsieve.workspace.period import ALWAYS, local_time, midnight

_ARRIVED = 0.95
"""A click is old enough once this share of the month's orders would have come."""
# Orders that stop for longer than both of these were not reported. By chance, one gap in 3,000 is
# eight times the mean.
_SILENCE, _MEAN_GAPS = timedelta(days=3), 8
_STRETCH = pa.schema(
    {"store_id": pa.string(), "first": pa.timestamp("us"), "last": pa.timestamp("us")}
)


@dataclass(frozen=True)
class MonthOfOrders:
    by_click: pa.Table
    """`click_id`, `orders` and `order_value` of the clicks that have any."""
    rates: pa.Table
    """For each `store_id` and stretch from `first` to `last`, its orders for each click:
    `of_users`, and `of_anonymous`, whom only an order with a click id can name."""


def inputs_of(snapshot: Snapshot, month: str) -> Hashable:
    """All that `orders_of` reads."""
    period, window = snapshot.period(month), snapshot.settings(OrderSettings).window
    clicks = snapshot.parts("clicks", period.widened(timedelta(), window + DAY))
    orders = snapshot.parts("orders", Period(period.start - DAY, ALWAYS.end))
    files = tuple(part.path for part in (*clicks, *orders))
    return snapshot.root, period, window, files, _reported(snapshot)


def orders_of(snapshot: Snapshot, month: str) -> MonthOfOrders:
    """Kept in memory for as long as its inputs are the same, so it outlasts decisions."""
    kept = _kept(inputs_of(snapshot, month))
    if not kept:
        kept.append(_worked_out(snapshot, snapshot.period(month)))
    return kept[0]


@lru_cache(maxsize=36)
def _kept(_: Hashable) -> list[MonthOfOrders]:
    return []


def _worked_out(snapshot: Snapshot, month: Period) -> MonthOfOrders:
    # A click table's yes and a file's order for the same click are one sale.
    counted = snapshot.arrow(
        """
        FROM matched QUALIFY NOT from_clicks OR bool_and(from_clicks) OVER (PARTITION BY click_id)
        """,
        matched=matched_orders(snapshot, month),
    )
    by_click = snapshot.arrow(
        """
        SELECT click_id, count(*)::INTEGER AS orders,
            sum(order_value)::DECIMAL(18, 6) AS order_value
        FROM counted GROUP BY ALL
        """,
        counted=counted,
    )
    return MonthOfOrders(by_click, _rates(snapshot, month, counted))


def _reported(snapshot: Snapshot) -> tuple[datetime, datetime]:
    """From the first order's day to the last order. A click table speaks for all of its time."""
    [(first, last)] = snapshot.rows(
        """
        SELECT min(first_time), max(last_time) FROM parts
        WHERE table_name = 'orders' OR table_name = 'clicks'
            AND tag IN (SELECT tag FROM parts WHERE table_name = 'orders' AND tag <> '')
        """
    )
    if first is None:
        return ALWAYS.end, ALWAYS.start
    zone = snapshot.site.time_zone
    return midnight(local_time(first, zone).date(), zone), last


def _reporting(snapshot: Snapshot, month: Period, counted: pa.Table) -> pa.Table:
    """The stretches of the month in which a store reports orders, less the youngest clicks."""
    orders = counted.select(["store_id", "time", "ordered_at"]).to_pandas()
    wait = timedelta()
    if len(orders):
        delay = (orders["ordered_at"] - orders["time"]).quantile(_ARRIVED, interpolation="higher")
        wait = min(max(delay, wait), snapshot.settings(OrderSettings).window)
    first, last = _reported(snapshot)
    first, last = max(first, month.start), min(last - wait, month.end - timedelta(microseconds=1))
    site = _stretches(orders["time"], first, last) if first <= last else []
    found = [
        (None if pd.isna(store_id) else store_id, max(start, begins), min(end, ends))
        for store_id, times in orders.groupby("store_id", dropna=False)["time"]
        for start, end in _stretches(times, first, last)
        for begins, ends in site
        if start <= ends and begins <= end
    ]
    rows = [dict(zip(_STRETCH.names, each, strict=True)) for each in found]
    return pa.Table.from_pylist(rows, _STRETCH)


def _stretches(
    bought: "pd.Series[pd.Timestamp]", first: datetime, last: datetime
) -> list[tuple[datetime, datetime]]:
    """From `first` to `last`, less the long silences between the clicks that led to orders."""
    ends, times = np.array([first, last], "M8[us]"), bought.to_numpy("M8[us]")
    times = np.unique(np.r_[ends, times[(times >= ends[0]) & (times <= ends[1])]])
    longest = max(_SILENCE, _MEAN_GAPS * (last - first) / max(len(times) - 1, 1))
    pieces = np.split(times, np.flatnonzero(np.diff(times) > np.timedelta64(longest)) + 1)
    return [(piece[0].item(), piece[-1].item()) for piece in pieces]


def _rates(snapshot: Snapshot, month: Period, counted: pa.Table) -> pa.Table:
    stretches = _reporting(snapshot, month, counted)

    def by_store(rows: str, counts: str, **given: object) -> pa.Table:
        return snapshot.arrow(
            f"""
            SELECT rows.store_id, {counts} FROM ({rows}) AS rows
            JOIN stretches ON stretches.store_id IS NOT DISTINCT FROM rows.store_id
                AND time BETWEEN first AND last
            GROUP BY ALL
            """,
            stretches=stretches,
            **given,
        )

    # Known spam would lower the bar for the rest.
    clicked = by_store(
        "FROM clicks WHERE time >= $start AND time < $end AND label IS DISTINCT FROM 1 "
        "AND crawler IS NULL",
        "count(*) AS clicks, count(user_id) AS named",
        **month.bounds,
    )
    bought = by_store(
        "FROM counted",
        "count(*) FILTER (by_user) AS by_user, count(*) FILTER (NOT by_user) AS by_id",
        counted=counted,
    )
    return snapshot.arrow(
        """
        SELECT stretches.*, nullif(by_id / clicks, 0) AS of_anonymous,
            by_id / clicks + by_user / greatest(named, 1) AS of_users
        FROM stretches
            JOIN clicked ON clicked.store_id IS NOT DISTINCT FROM stretches.store_id
            JOIN bought ON bought.store_id IS NOT DISTINCT FROM stretches.store_id
        """,
        stretches=stretches,
        clicked=clicked,
        bought=bought,
    )
