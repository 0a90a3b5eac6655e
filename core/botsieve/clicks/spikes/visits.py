"""Clicks boiled down to visits: one visitor on one store in one day.

Counting visits keeps a busy bot or a double click from passing as a crowd.
"""

from datetime import datetime, timedelta
from enum import IntEnum

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from botsieve.clicks.rules import VISITOR
from botsieve.workspace import Period, Snapshot

Flags = NDArray[np.bool_]
Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

HOUR = "epoch(local(time))::BIGINT // 3600"
"""SQL for a click's hour on the wall clock, counted from 1970. `// 24` gives its day."""

COUNTED = "time >= $start AND time < $end AND store_id IS NOT NULL AND crawler IS NULL"
"""SQL for the clicks that the search looks at. Declared crawlers have a rule of their own."""

_EPOCH = datetime(1970, 1, 1)


class Standing(IntEnum):
    """What the rest of the site has seen of a visitor. The first two compare stores."""

    REGULAR_COMPARING = 0
    """Clicked other stores that day, and on other days."""
    NEWCOMER_COMPARING = 1
    """Clicked other stores that day only."""
    REGULAR = 2
    """Clicked other stores on other days only."""
    KNOWN_ADDRESS = 3
    """Never clicked another store, but someone else at the address did."""
    STRANGER = 4
    """Nobody at the address ever clicked another store."""


def wall_clock(hour: int) -> datetime:
    return _EPOCH + timedelta(hours=int(hour))


def hour_number(time: datetime) -> int:
    return (time - _EPOCH) // timedelta(hours=1)


def code(columns: str) -> str:
    """SQL for a four-byte stand-in for a value. A rare collision only blurs two values' counts."""
    return f"(hash({columns}) >> 33)::INTEGER"


def read_visits(snapshot: Snapshot, period: Period, explained: pd.DataFrame) -> pd.DataFrame:
    """The period's visits, by store and hour, without the `click_id`s that are `explained`.

    Stores, visitors, categories, products, networks, countries and agents are hashes. `days` and
    `all_clicks` count the visitor's dealings with the store in the whole period, and `varied` says
    whether they went to more than one product.
    """
    return snapshot.frame(
        f"""
        WITH visits AS MATERIALIZED (
            SELECT visitor, store, (hour // 24)::INTEGER AS day, min(hour)::INTEGER AS hour,
                count(*)::INTEGER AS clicks, min(address) AS address, min(network) AS network,
                min(country) AS country, min(agent) AS agent, bool_or(signed_in) AS signed_in,
                bool_or(hosting) AS hosting, arg_min(category, product) AS category,
                min(product) AS product, max(product) AS last_product
            FROM (
                SELECT {VISITOR} AS visitor, hash(store_id) AS store, {HOUR} AS hour,
                    hash(ip) AS address, {code("asn")} AS network,
                    {code("country")} AS country, {code("user_agent")} AS agent,
                    user_id IS NOT NULL AS signed_in, coalesce(hosting, false) AS hosting,
                    {code("category_id")} AS category,
                    {code("category_id, coalesce(product_id, offer_id)")} AS product
                FROM clicks ANTI JOIN explained USING (click_id)
                WHERE {COUNTED}
            )
            GROUP BY visitor, store, day
        ),
        outings AS (SELECT visitor, day, count(*) AS that_day FROM visits GROUP BY ALL),
        visitors AS (SELECT visitor, count(*) AS ever FROM visits GROUP BY ALL),
        dealings AS (
            SELECT visitor, store, count(*)::INTEGER AS days, sum(clicks)::INTEGER AS all_clicks,
                min(product) <> max(last_product) AS varied
            FROM visits GROUP BY ALL
        ),
        addresses AS (SELECT address, min(store) <> max(store) AS roams FROM visits GROUP BY ALL)
        SELECT visits.* EXCLUDE (last_product, day, address), days, all_clicks, varied,
            CASE
                WHEN that_day > 1 AND ever > days + that_day - 1 THEN {Standing.REGULAR_COMPARING}
                WHEN that_day > 1 THEN {Standing.NEWCOMER_COMPARING}
                WHEN ever > days THEN {Standing.REGULAR}
                WHEN roams THEN {Standing.KNOWN_ADDRESS}
                ELSE {Standing.STRANGER}
            END::TINYINT AS standing
        FROM visits
        JOIN outings USING (visitor, day)
        JOIN visitors USING (visitor)
        JOIN dealings USING (visitor, store)
        JOIN addresses USING (address)
        ORDER BY store, hour, visitor
        """,
        explained=explained[["click_id"]].astype({"click_id": "str"}),
        **period.bounds,
    )


def clicks_of(
    snapshot: Snapshot, period: Period, visits: pd.DataFrame, explained: pd.DataFrame
) -> pd.DataFrame:
    """The `click_id`s behind visits, each with its visit's `spike`."""
    return snapshot.frame(
        f"""
        SELECT click_id, spike
        FROM clicks ANTI JOIN explained USING (click_id)
        JOIN visits ON visits.store = hash(store_id) AND visits.visitor = {VISITOR}
        WHERE {COUNTED} AND visits.hour // 24 = {HOUR} // 24
        ORDER BY time, click_id
        """,
        visits=visits[["store", "visitor", "hour", "spike"]],
        explained=explained[["click_id"]].astype({"click_id": "str"}),
        **period.bounds,
    )
