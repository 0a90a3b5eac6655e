"""A month's orders by click, and what each store's clicks usually lead to."""

from collections.abc import Hashable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache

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


@dataclass(frozen=True)
class MonthOfOrders:
    by_click: pa.Table
    """`click_id`, `time`, `orders` and `order_value` of the clicks that have any."""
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
        SELECT click_id, time, count(*)::INTEGER AS orders,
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


def _stretches(group: str) -> str:
    """SQL for the stretches between `$first` and `$last` in which a group's clicks got orders."""
    return f"""
        WITH bought AS (SELECT {group} AS store_id, time FROM counted),
        ends AS (SELECT DISTINCT store_id, unnest([$first, $last]) AS time FROM bought),
        gaps AS (
            SELECT *, epoch(time - lag(time) OVER (PARTITION BY store_id ORDER BY time)) AS gap_s,
                epoch($last - $first) / (count(*) OVER (PARTITION BY store_id) - 1) AS mean_gap_s
            FROM (FROM bought WHERE time BETWEEN $first AND $last UNION FROM ends)
        ),
        numbered AS (
            SELECT *, count(*) FILTER (gap_s > greatest($silence_s, {_MEAN_GAPS} * mean_gap_s))
                OVER (PARTITION BY store_id ORDER BY time) AS stretch
            FROM gaps
        )
        SELECT store_id, min(time) AS first, max(time) AS last
        FROM numbered GROUP BY store_id, stretch
    """


def _rates(snapshot: Snapshot, month: Period, counted: pa.Table) -> pa.Table:
    first, last = _reported(snapshot)
    wait_s = snapshot.value(
        f"SELECT quantile_disc(epoch(ordered_at - time), {_ARRIVED}) FROM counted", counted=counted
    )
    window = snapshot.settings(OrderSettings).window
    wait = min(timedelta(seconds=max(wait_s or 0, 0)), window)
    return snapshot.arrow(
        f"""
        WITH stretches AS MATERIALIZED (
            SELECT store.store_id, greatest(store.first, site.first) AS first,
                least(store.last, site.last) AS last
            FROM ({_stretches("store_id")}) AS store, ({_stretches("''")}) AS site
            WHERE $first <= $last AND store.first <= site.last AND site.first <= store.last
        ),
        -- Known spam would lower the bar for the rest.
        clicked AS (
            SELECT store_id, count(*) AS clicks, count(user_id) AS of_users
            FROM (
                FROM clicks WHERE time BETWEEN $first AND $last
                    AND label IS DISTINCT FROM 1 AND crawler IS NULL
            ) AS click
            WHERE EXISTS ({_within("click")}) GROUP BY store_id
        ),
        bought AS (
            SELECT store_id, count(*) FILTER (by_user) AS by_user,
                count(*) FILTER (NOT by_user) AS by_id
            FROM counted WHERE EXISTS ({_within("counted")}) GROUP BY store_id
        )
        SELECT stretches.*, nullif(by_id / clicks, 0) AS of_anonymous,
            by_id / clicks + by_user / greatest(clicked.of_users, 1) AS of_users
        FROM stretches
            JOIN clicked ON clicked.store_id IS NOT DISTINCT FROM stretches.store_id
            JOIN bought ON bought.store_id IS NOT DISTINCT FROM stretches.store_id
        """,
        counted=counted,
        first=max(first, month.start),
        last=min(last - wait, month.end - timedelta(microseconds=1)),
        silence_s=_SILENCE.total_seconds(),
    )


def _within(rows: str) -> str:
    return f"""
        FROM stretches WHERE stretches.store_id IS NOT DISTINCT FROM {rows}.store_id
            AND {rows}.time BETWEEN first AND last
    """
