"""The lines of the log behind some clicks, and what they show of each visitor."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from botsieve.behaviour.facts import LINE_COLUMNS, VISITOR, visitor_facts
from botsieve.ingest.fields.urls import ASSET_TYPES
from botsieve.workspace import Part, Period, Snapshot
from botsieve.workspace.keys import ERASED
from botsieve.workspace.period import local_time

# What keeps an answer quick, however large the month or the case.
_MOST_SEARCHED = 5_000_000
_MOST_ADDRESSES = 2_000
_MOST_LINES = 20_000
# Enough of others' lines that a large fleet cannot pass for the whole site.
_NEIGHBOURING_LINES, _NEIGHBOURING_PER_ADDRESS = 5_000, 20

_ANY_URL = "SELECT 1 FROM clicks WHERE time >= $start AND time < $end AND url IS NOT NULL LIMIT 1"
_LINES = f"""
    WITH clicked AS (
        SELECT {LINE_COLUMNS}, host, click_id, product_id,
            coalesce(product_name, product_id) AS product,
            -- With no store in it, a URL's section stands in for one.
            if(store_id NOT LIKE '/%', coalesce(store_name, store_id), NULL) AS store
        FROM (SELECT *, 'page' AS request_type FROM clicks)
        WHERE time >= $start AND time < $end AND {{wanted}}
    ),
    logged AS MATERIALIZED (
        SELECT {LINE_COLUMNS}, host FROM requests
        WHERE $with_requests AND time >= $start AND time < $end AND url IS NOT NULL AND {{wanted}}
    ),
    lines AS (
        SELECT logged.*, store, click_id, true AS is_logged FROM logged
        LEFT JOIN (SELECT DISTINCT ON (time, ip, url) * FROM clicked) USING (time, ip, url)
        UNION ALL BY NAME
        SELECT *, false AS is_logged FROM clicked ANTI JOIN logged USING (time, ip, url)
    ),
    whole_addresses AS (FROM lines ORDER BY hash(ip), time LIMIT $most)
    SELECT *, {VISITOR} AS visitor, local(time) AS local_time,
        click_id IS NOT NULL OR NOT list_contains($unseen, coalesce(request_type, '')) AS is_page
    FROM whole_addresses ORDER BY time, is_page DESC, url, click_id
"""
_FOR_FACTS = f"""
    SELECT {LINE_COLUMNS} FROM (
        SELECT * REPLACE (
            -- A click table has no URL to walk through, but its products have ids.
            coalesce(url, '/product/' || product_id) AS url,
            -- Erased rows count as a log of their own, so what they lost is not held against them.
            if(ends_with(ip, '{ERASED}'), -1, import_id) AS import_id
        ) FROM given
    )
"""


@dataclass(frozen=True, eq=False)
class Visits:
    lines: pd.DataFrame
    """In order of time. Beside the log's own columns there are `visitor`, `local_time`, `is_page`,
    `store`, `product`, and `is_logged` for a line of a request log."""
    visitors: pd.DataFrame
    """Their `visitor_facts`."""
    addresses: int
    """All of them, also where the lines are a sample."""
    is_sample: bool

    @cached_property
    def pages(self) -> pd.DataFrame:
        """Without what a browser fetches by itself: assets, background calls and prefetches."""
        return self.lines[self.lines["is_page"]]

    @property
    def gaps_s(self) -> "pd.Series[float]":
        """From one of an address's `pages` to its next."""
        return self.pages.groupby("ip")["time"].diff().dt.total_seconds().dropna()

    @property
    def unit(self) -> str:
        """What one of `pages` is called."""
        return "page" if self.lines["is_logged"].any() else "click"

    def only(self, visitors: pd.Index) -> Self:
        lines = self.lines[self.lines["visitor"].isin(visitors)]
        return type(self)(lines, self.visitors.loc[visitors], lines["ip"].nunique(), self.is_sample)


@dataclass(frozen=True)
class MonthLog:
    """A month's clicks, with its requests where the clicks have URLs too.

    As a cache key it outlasts decisions.
    """

    snapshot: Snapshot = field(compare=False)
    folder: Path
    period: Period
    parts: tuple[Part, ...]
    has_urls: bool

    @classmethod
    def of(cls, snapshot: Snapshot, month: str) -> Self:
        period = snapshot.period(month)
        has_urls = bool(snapshot.scan("clicks", period, _ANY_URL))
        tables = ["clicks", "requests"] if has_urls else ["clicks"]
        parts = (part for table in tables for part in snapshot.parts(table, period))
        return cls(snapshot, snapshot.root, period, tuple(parts), has_urls)

    def stretch(self, around: datetime, rows: int | None = None) -> Period:
        """Holds about so many of the month's rows, and is as near to the time as it can be."""
        rows, total = rows or _MOST_SEARCHED, sum(part.rows for part in self.parts)
        if total <= rows:
            return self.period
        first = min(part.first_time for part in self.parts if part.first_time)
        last = max(part.last_time for part in self.parts if part.last_time)
        length = (last - first) * (rows / total)
        start = max(first, min(around - length / 2, last - length))
        return Period(start, start + length + timedelta(seconds=1))

    def lines(self, period: Period, wanted: str, **arguments: Any) -> pa.Table:
        """`wanted` is a condition on the address and the user agent."""
        return self.snapshot.arrow(
            _LINES.format(wanted=wanted),
            with_requests=self.has_urls,
            unseen=[*ASSET_TYPES, "background", "prefetch"],
            most=_MOST_LINES,
            **arguments,
            **period.bounds,
        )

    def facts(self, lines: pa.Table) -> pd.DataFrame:
        return visitor_facts(self.snapshot, _FOR_FACTS, given=lines)


@dataclass(frozen=True)
class _Clicks:
    log: MonthLog
    digest: str
    rows: pd.DataFrame = field(compare=False)


def visits_behind(snapshot: Snapshot, clicks: pd.DataFrame) -> Visits | None:
    """All that the clicks' visitors asked for in the month, or None where the log has lost them.

    A click table shows nothing around a click, so there several clicks speak for themselves.
    """
    rows = clicks[["click_id", "time", "ip", "user_agent"]]
    month = f"{local_time(_middle(rows), snapshot.site.time_zone):%Y-%m}"
    ids = pd.util.hash_pandas_object(rows["click_id"], index=False)
    digest = hashlib.sha256(ids.to_numpy().tobytes())
    return _visits(_Clicks(MonthLog.of(snapshot, month), digest.hexdigest(), rows))


@lru_cache(maxsize=8)
def _visits(asked: _Clicks) -> Visits | None:
    log, clicks = asked.log, asked.rows
    stretch = log.stretch(_middle(clicks))
    drawn = log.snapshot.arrow(
        f"""
        SELECT click_id, ip, hash(ip::VARCHAR, user_agent::VARCHAR) AS visitor FROM given
        WHERE time >= $start AND time < $end
        QUALIFY dense_rank() OVER (ORDER BY hash(ip)) <= {_MOST_ADDRESSES}
        """,
        given=pa.Table.from_pandas(clicks),
        **stretch.bounds,
    )
    ips = drawn["ip"].unique().to_pylist()
    theirs = f"{VISITOR} IN (SELECT visitor FROM drawn)"
    lines = log.lines(stretch, f"ip IN $ips::VARCHAR[] AND {theirs}", ips=ips, drawn=drawn)
    is_sample = len(drawn) < len(clicks) or len(lines) == _MOST_LINES
    if not log.has_urls and len(clicks) > 1:
        lines = lines.filter(pc.is_in(lines["click_id"], drawn["click_id"].cast(pa.string())))
    if not len(lines):
        return None
    context = [lines]
    if log.has_urls:  # others' lines tell whether the log has assets, and which host is its own
        rows = max(_NEIGHBOURING_LINES, _NEIGHBOURING_PER_ADDRESS * len(ips))
        near = log.stretch(_middle(clicks), rows)
        context.append(log.lines(near, f"NOT {theirs}", drawn=drawn))
    own, facts = lines.to_pandas(), log.facts(pa.concat_tables(context))
    visitors = facts[facts.index.isin(own["visitor"])]
    return Visits(own, visitors, clicks["ip"].nunique(), is_sample) if len(visitors) else None


def _middle(clicks: pd.DataFrame) -> datetime:
    return pd.Timestamp(clicks["time"].quantile(0.5, interpolation="lower")).to_pydatetime()
