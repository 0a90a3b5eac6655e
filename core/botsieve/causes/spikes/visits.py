"""Clicks boiled down to visits: one visitor on one store in one day.

Counting visits keeps a busy bot or a double click from passing as a crowd.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np
import pandas as pd

from botsieve.causes.cause import visitor
from botsieve.causes.spikes.gathering import (
    KEY_HOURS,
    KEY_STORES,
    VISITOR_SHIFT,
    Columns,
    Flags,
    gather,
    taken,
)
from botsieve.workspace import Period, Snapshot
from botsieve.workspace.period import local_time

_BATCH_ROWS = 120_000
_HOUR = timedelta(hours=1)


@dataclass(frozen=True)
class VisitLog:
    """The clicks that the search looks at. Hours and days count from the period's start."""

    snapshot: Snapshot
    period: Period
    agents: bool
    """Whether the user agent may be read. If so, declared crawlers are left to their rule."""
    stores: pd.DataFrame
    """`store_id`, `name` and `clicks`, by the number in `store`, the busiest first."""

    @classmethod
    def of(cls, snapshot: Snapshot, period: Period, *, agents: bool) -> "VisitLog":
        stores = snapshot.frame(
            f"""
            SELECT store_id, coalesce(max(store_name), store_id) AS name, count(*) AS clicks
            FROM clicks WHERE {_counted(agents)}
            GROUP BY store_id ORDER BY clicks DESC, store_id LIMIT {KEY_STORES}
            """,
            **period.bounds,
        )
        return cls(snapshot, period, agents, stores.assign(store=stores.index))

    def hours_in(self, period: Period) -> range:
        start, end = ((time - self.period.start) // _HOUR for time in (period.start, period.end))
        return range(start, end)

    def time_of(self, hour: int) -> datetime:
        return self.period.start + int(hour) * _HOUR

    def day_of(self, hour: int) -> str:
        """As in "3 November"."""
        time = self._wall_clock(hour)
        return f"{time.day} {time:%B}"

    def hour_of(self, hour: int) -> str:
        """As in "3 November 14:00"."""
        return f"{self.day_of(hour)} {self._wall_clock(hour):%H:%M}"

    def visits(self) -> pd.DataFrame:
        """One row a visit, by store and hour.

        `visitor`, `address`, `network`, `country`, `agent`, `category` and `product` are numbers
        that stand for them. `clicks` are the visit's own, from the day's `first_minute` to its
        `last_minute`. `days`, `all_clicks` and `sittings`, which an idle hour parts, count the
        visitor's dealings with the store in the whole period. `varied` says whether those went to
        more than one product, and `elsewhere` counts the clicks on other stores while they lasted.
        """
        clicks = int(self.stores["clicks"].sum())
        return pd.DataFrame(gather(self._read(), clicks), copy=False)

    def clicks_of(self, visits: pd.DataFrame, within: Period) -> pd.DataFrame:
        """The `click_id` of each click behind the visits, with its visit's `finding`."""
        clicks: pd.DataFrame = self.snapshot.arrow(
            f"""
            SELECT click_id, finding
            FROM clicks JOIN stores USING (store_id)
            JOIN visits ON visits.store = stores.store AND visits.visitor = {self._visitor}
                AND visits.hour // 24 = {self._hour} // 24
            WHERE {_counted(self.agents)}
            """,
            visits=visits[["store", "visitor", "hour", "finding"]],
            stores=self.stores.loc[visits["store"].unique(), ["store_id", "store"]],
            origin=self.period.start,
            **within.bounds,
        ).to_pandas()
        return clicks

    def _wall_clock(self, hour: int) -> datetime:
        return local_time(self.time_of(hour), self.snapshot.site.time_zone)

    @property
    def _visitor(self) -> str:
        return f"({visitor(self.agents)} >> {VISITOR_SHIFT + 1})::BIGINT"

    @property
    def _minute(self) -> str:
        return "((epoch_us(time) - epoch_us($origin::TIMESTAMP)) // 60000000)"

    @property
    def _hour(self) -> str:
        return f"({self._minute} // 60)"

    def _read(self) -> Iterator[Columns]:
        """A rare collision of hashes only blurs two values' counts."""
        sql = f"""
            SELECT ({self._visitor} * {KEY_STORES} + store) * {KEY_HOURS} + {self._hour} AS key,
                ({self._minute} % 1440)::SMALLINT AS minute,
                (hash(ip) >> 32)::UINTEGER AS address,
                (hash(category_id, coalesce(product_id, offer_id)) >> 32)::UINTEGER AS product,
                (hash(category_id) >> 48)::USMALLINT AS category,
                (hash(asn) >> 48)::USMALLINT AS network,
                (hash(country) >> 48)::USMALLINT AS country,
                {"(hash(user_agent) >> 48)" if self.agents else 0}::USMALLINT AS agent,
                user_id IS NOT NULL AS signed_in, coalesce(hosting, false) AS hosting
            FROM clicks JOIN stores USING (store_id) WHERE {_counted(self.agents)}
        """
        with self.snapshot.cursor() as cursor:
            cursor.register("stores", self.stores[["store_id", "store"]])
            rows = cursor.sql(sql, params={"origin": self.period.start, **self.period.bounds})
            for batch in rows.to_arrow_reader(_BATCH_ROWS):
                yield {n: batch[n].to_numpy(zero_copy_only=False) for n in batch.schema.names}


def store_rows(visits: pd.DataFrame) -> dict[int, slice]:
    stores = visits["store"].to_numpy()
    edges = [0, *(np.flatnonzero(stores[1:] != stores[:-1]) + 1).tolist(), len(stores)]
    return {int(stores[start]): slice(start, end) for start, end in pairwise(edges) if end}


def between(visits: pd.DataFrame, start: int, end: int) -> Flags:
    hours = visits["hour"].to_numpy()
    return (hours >= start) & (hours < end)


def without(visits: pd.DataFrame, rows: list[pd.Index]) -> pd.DataFrame:
    """The other visits, under the same index. Empties `visits`, so as not to hold them twice."""
    kept = np.ones(len(visits), bool)
    for some in rows:
        kept[some] = False
    columns = {str(name): visits.pop(name).to_numpy() for name in list(visits.columns)}
    index = np.flatnonzero(kept)
    return pd.DataFrame(taken(columns, index), index=index, copy=False)


def _counted(agents: bool) -> str:
    crawlers = " AND crawler IS NULL" if agents else ""
    return f"time >= $start AND time < $end AND store_id IS NOT NULL{crawlers}"
