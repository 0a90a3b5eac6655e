"""The orders that no click was found for, and why. Later clicks or a wider window can mend it."""

from dataclasses import dataclass
from functools import lru_cache

import pyarrow as pa

from botsieve.ingest.history import find_import
from botsieve.ingest.vectors import tally
from botsieve.orders.attribution import matched_orders
from botsieve.orders.settings import OrderSettings
from botsieve.wording import counted
from botsieve.workspace import Snapshot
from botsieve.workspace.period import ALWAYS


@dataclass(frozen=True)
class Matching:
    by_click_id: int
    by_user: int
    unmatched: pa.Table
    """`order_id`, `time` (UTC), `click_id`, `user_id`, `store_id`, `order_value` and `cause`."""

    @property
    def notes(self) -> list[str]:
        causes = tally(self.unmatched["cause"])
        return [
            f"{counted(self.by_click_id + self.by_user, 'order')} matched to a click: "
            f"{self.by_click_id:,} by click id and {self.by_user:,} by user. "
            f"{len(self.unmatched):,} unmatched.",
            *(f"Unmatched {count:,}: {cause}." for cause, count in causes.items()),
        ]


@lru_cache(maxsize=2)
def matching(snapshot: Snapshot, import_id: int | None = None) -> Matching:
    """Of one import's orders or of all, against the clicks that are stored now."""
    if import_id is not None:
        find_import(snapshot, import_id)
    matched, wanted = matched_orders(snapshot, ALWAYS), "coalesce(import_id = $id, true)"
    [(by_click_id, by_user)] = snapshot.rows(
        f"SELECT count(*) FILTER (NOT by_user), count(*) FILTER (by_user) FROM matched "
        f"WHERE {wanted}",
        matched=matched,
        id=import_id,
    )
    window = counted(snapshot.settings(OrderSettings).window_days, "day")
    unmatched = snapshot.arrow(
        f"""
        WITH lost AS MATERIALIZED (FROM orders ANTI JOIN matched USING (order_id) WHERE {wanted}),
        named AS (SELECT click_id FROM clicks SEMI JOIN lost USING (click_id)),
        visits AS MATERIALIZED (
            SELECT DISTINCT user_id, store_id, store_name FROM clicks SEMI JOIN lost USING (user_id)
        )
        SELECT order_id, time, click_id, user_id, store_id, order_value,
            CASE
                WHEN click_id IN (FROM named) THEN 'It is dated before its click'
                WHEN click_id IS NOT NULL THEN 'No click has its click id'
                WHEN user_id NOT IN (SELECT user_id FROM visits) THEN 'Its user has no click'
                WHEN store_id IS NOT NULL AND NOT EXISTS (
                    FROM visits WHERE visits.user_id = lost.user_id
                        AND lost.store_id IN (visits.store_id, visits.store_name)
                ) THEN 'Its user has clicked only other stores'
                ELSE 'Its user has no click in the {window} before it'
            END AS cause
        FROM lost ORDER BY time, order_id
        """,
        matched=matched,
        id=import_id,
    )
    return Matching(by_click_id, by_user, unmatched)
