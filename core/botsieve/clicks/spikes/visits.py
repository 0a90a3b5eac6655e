"""Clicks boiled down to visits: one visitor on one store in one day.

Counting visits keeps a busy bot or a double click from passing as a crowd.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import IntEnum
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numba import njit
from numpy.typing import NDArray

from botsieve.clicks.rules import visitor
from botsieve.workspace import Period, Snapshot
from botsieve.workspace.period import local_time

Flags = NDArray[np.bool_]
Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.float64]

# A click's key is its visitor, store and hour in one number, so that one sort brings together
# all that a visitor did.
_STORE_BITS, _HOUR_BITS = 16, 11
_VISITOR_SHIFT = _STORE_BITS + _HOUR_BITS
_KEY_HOURS, _KEY_STORES = 2**_HOUR_BITS, 2**_STORE_BITS
_BATCH_ROWS = 500_000
_HOUR = timedelta(hours=1)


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
            GROUP BY store_id ORDER BY clicks DESC, store_id LIMIT {_KEY_STORES}
            """,
            **period.bounds,
        )
        return cls(snapshot, period, agents, stores.assign(store=stores.index))

    def hours_in(self, period: Period) -> range:
        start, end = ((time - self.period.start) // _HOUR for time in (period.start, period.end))
        return range(start, end)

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
        that stand for them. `clicks` are the visit's own. `days` and `all_clicks` count the
        visitor's dealings with the store in the whole period, `varied` says whether those went to
        more than one product, and `elsewhere` counts the clicks on other stores while they lasted.
        """
        clicks = self._read()
        order = np.argsort(clicks["key"])
        for name in clicks:
            clicks[name] = clicks[name][order]
        del order
        visits = _gather(clicks)
        order = _by_store_and_hour(visits["store"], visits["hour"])
        for name in visits:
            visits[name] = visits[name][order]
        del order
        visits["address"] = pd.factorize(visits["address"])[0].astype(np.int32)
        _mark_strangers(visits["standing"], visits["address"], visits["store"])
        return pd.DataFrame(visits, copy=False)

    def clicks_of(self, visits: pd.DataFrame, within: Period) -> pd.DataFrame:
        """The `click_id` of each click behind the visits, with its visit's `finding`."""
        return self.snapshot.frame(
            f"""
            SELECT click_id, finding
            FROM clicks JOIN stores USING (store_id)
            JOIN visits ON visits.store = stores.store AND visits.visitor = {self._visitor}
                AND visits.hour // 24 = {self._hour} // 24
            WHERE {_counted(self.agents)}
            ORDER BY time, click_id
            """,
            visits=visits[["store", "visitor", "hour", "finding"]],
            stores=self.stores.loc[visits["store"].unique(), ["store_id", "store"]],
            origin=self.period.start,
            **within.bounds,
        )

    def _wall_clock(self, hour: int) -> datetime:
        return local_time(self.period.start + int(hour) * _HOUR, self.snapshot.site.time_zone)

    @property
    def _visitor(self) -> str:
        return f"({visitor(self.agents)} >> {_VISITOR_SHIFT + 1})::BIGINT"

    @property
    def _hour(self) -> str:
        return "((epoch_us(time) - epoch_us($origin::TIMESTAMP)) // 3600000000)"

    def _read(self) -> dict[str, NDArray[Any]]:
        """A rare collision of hashes only blurs two values' counts."""
        sql = f"""
            SELECT ({self._visitor} * {_KEY_STORES} + store) * {_KEY_HOURS} + {self._hour} AS key,
                (hash(ip) >> 32)::UINTEGER AS address,
                (hash(category_id, coalesce(product_id, offer_id)) >> 32)::UINTEGER AS product,
                (hash(category_id) >> 48)::USMALLINT AS category,
                (hash(asn) >> 48)::USMALLINT AS network,
                (hash(country) >> 48)::USMALLINT AS country,
                {"(hash(user_agent) >> 48)" if self.agents else 0}::USMALLINT AS agent,
                user_id IS NOT NULL AS signed_in, coalesce(hosting, false) AS hosting
            FROM clicks JOIN stores USING (store_id) WHERE {_counted(self.agents)}
        """
        columns: dict[str, NDArray[Any]] = {}
        total, done = int(self.stores["clicks"].sum()), 0
        with self.snapshot.cursor() as cursor:
            cursor.register("stores", self.stores[["store_id", "store"]])
            rows = cursor.sql(sql, params={"origin": self.period.start, **self.period.bounds})
            for batch in rows.to_arrow_reader(_BATCH_ROWS):
                for name in batch.schema.names:
                    values = batch[name].to_numpy(zero_copy_only=False)
                    column = columns.setdefault(name, np.empty(total, values.dtype))
                    column[done : done + len(values)] = values
                done += len(batch)
        return columns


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
    columns = {name: visits.pop(name).to_numpy()[kept] for name in list(visits.columns)}
    return pd.DataFrame(columns, index=np.flatnonzero(kept), copy=False)


def _counted(agents: bool) -> str:
    crawlers = " AND crawler IS NULL" if agents else ""
    return f"time >= $start AND time < $end AND store_id IS NOT NULL{crawlers}"


def _gather(clicks: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """Sorted clicks to visits, which take their first click's traits. Empties `clicks`."""
    first, counts, varied, standing = _follow_visitors(clicks["key"], clicks["product"])
    visits = {name: clicks.pop(name)[first] for name in list(clicks)}
    key = visits.pop("key")
    return {
        **visits,
        **dict(zip(("clicks", "elsewhere", "all_clicks", "days"), counts, strict=True)),
        "hour": (key % _KEY_HOURS).astype(np.int16),
        "store": (key >> _HOUR_BITS).astype(np.uint16),
        "visitor": key >> _VISITOR_SHIFT,
        "varied": varied,
        "standing": standing,
    }


@njit(cache=True, nogil=True)
def _follow_visitors(key: Ints, product: Ints) -> tuple[Ints, tuple[Ints, ...], Flags, Ints]:
    """Each visit's first click, its counts (which stop at 32,767), variety and standing."""
    size, most = len(key), 2**15 - 1
    first = np.empty(size + 1, np.int32)
    count = 0
    for row in range(size):
        hour = key[row] % _KEY_HOURS
        if row == 0 or key[row - 1] < key[row] - hour % 24:
            first[count] = row
            count += 1
    first[count] = size

    clicks, elsewhere = np.empty(count, np.int16), np.empty(count, np.int16)
    all_clicks, days = np.empty(count, np.int16), np.empty(count, np.int16)
    varied, standing = np.empty(count, np.bool_), np.empty(count, np.int8)
    clicks_on, visits_on = np.zeros(_KEY_HOURS, np.int64), np.zeros(_KEY_HOURS, np.int64)
    start = 0
    while start < count:
        end = _run_end(key, first, start, count, _VISITOR_SHIFT)
        for visit in range(start, end):
            day = key[first[visit]] % _KEY_HOURS // 24
            clicks_on[day] += first[visit + 1] - first[visit]
            visits_on[day] += 1
        since = start
        while since < end:
            until = _run_end(key, first, since, end, _HOUR_BITS)
            differs = False
            for row in range(first[since], first[until]):
                differs |= product[row] != product[first[since]]
            here = first[until] - first[since]
            first_day = key[first[since]] % _KEY_HOURS // 24
            last_day = key[first[until - 1]] % _KEY_HOURS // 24
            meanwhile = clicks_on[first_day : last_day + 1].sum() - here
            other_visits = (end - start) - (until - since)
            for visit in range(since, until):
                day = key[first[visit]] % _KEY_HOURS // 24
                clicks[visit] = min(first[visit + 1] - first[visit], most)
                elsewhere[visit], all_clicks[visit] = min(meanwhile, most), min(here, most)
                days[visit], varied[visit] = until - since, differs
                standing[visit] = _standing(other_visits, visits_on[day] - 1)
            since = until
        for visit in range(start, end):
            day = key[first[visit]] % _KEY_HOURS // 24
            clicks_on[day] = visits_on[day] = 0
        start = end
    return first[:count], (clicks, elsewhere, all_clicks, days), varied, standing


@njit(cache=True, nogil=True, inline="always")
def _run_end(key: Ints, first: Ints, start: int, limit: int, shift: int) -> int:
    end = start + 1
    while end < limit and key[first[end]] >> shift == key[first[start]] >> shift:
        end += 1
    return end


@njit(cache=True, nogil=True, inline="always")
def _standing(elsewhere: int, elsewhere_that_day: int) -> int:
    if elsewhere_that_day == 0:
        return Standing.REGULAR.value if elsewhere else Standing.KNOWN_ADDRESS.value
    if elsewhere > elsewhere_that_day:
        return Standing.REGULAR_COMPARING.value
    return Standing.NEWCOMER_COMPARING.value


@njit(cache=True, nogil=True)
def _by_store_and_hour(store: Ints, hour: Ints) -> Ints:
    """A stable counting sort, by the hour and then by the store."""
    order = np.arange(len(store), dtype=np.int32)
    for digit in (hour.astype(np.uint16), store):
        places = np.zeros(_KEY_STORES + 1, np.int64)
        for value in digit:
            places[np.int64(value) + 1] += 1
        places = places.cumsum()
        before, order = order, np.empty_like(order)
        for row in before:
            order[places[digit[row]]] = row
            places[digit[row]] += 1
    return order


@njit(cache=True, nogil=True)
def _mark_strangers(standing: Ints, address: Ints, store: Ints) -> None:
    unseen, several = -1, -2
    only_store = np.full(address.max() + 1, unseen, np.int32)
    for row in range(len(store)):
        known = only_store[address[row]]
        only_store[address[row]] = (
            store[row] if known in (unseen, np.int64(store[row])) else several
        )
    for row in range(len(store)):
        if standing[row] == Standing.KNOWN_ADDRESS.value and only_store[address[row]] != several:
            standing[row] = Standing.STRANGER.value
