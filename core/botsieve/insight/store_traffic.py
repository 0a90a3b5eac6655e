"""One store's clicks against what its own norm and the rest of the site lead one to expect."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd

from botsieve.causes.spikes import HISTORY
from botsieve.insight.stores import store_sizes
from botsieve.review.cases import Stake, cases
from botsieve.review.queue import queue_in, with_status
from botsieve.workspace import Period, Snapshot, Workspace
from botsieve.workspace.period import QUARTER_HOUR

SLICES = {
    "Category": "coalesce(category_name, category_id)",
    "Country": "country",
    "Network": "coalesce(host, 'AS' || asn)",
}
_BAND_DEVIATIONS = 3
_MOST_ROWS = 12


@dataclass(frozen=True)
class StoreTraffic:
    hours: pd.DataFrame
    """By local `hour` of the month: `clicks`, the `flagged` among them, and `expected`."""
    days: pd.DataFrame
    """The same by `day`, with the band's `low` and `high`."""

    @property
    def days_above(self) -> int:
        return int((self.days["clicks"] > self.days["high"]).sum())

    @property
    def oddest_day(self) -> date:
        """The day with the most flagged clicks, or else the one furthest above its norm."""
        days = self.days.assign(excess=self.days["clicks"] - self.days["high"])
        oddest: date = days.sort_values(["flagged", "excess"])["day"].iloc[-1]
        return oddest


@dataclass(frozen=True)
class StoreDay:
    cases: pd.DataFrame
    """Each case's `case_id`, `title` and `clicks` on the store that day, the largest first.

    `statuses` counts those clicks by status, and `confirmed` is the Stake of the confirmed ones.
    """
    addresses: pd.DataFrame
    """The busiest: `ip`, `network`, `country`, `clicks` and `flagged`."""
    slices: dict[str, pd.DataFrame]
    """For each of SLICES that the log has: `name`, `clicks` and `expected`, by their excess."""


def stores(workspace: Workspace, month: str) -> pd.DataFrame:
    """`store_id`, `name`, `clicks` and `flagged` of the month's stores, the most flagged first."""
    snapshot = workspace.read()
    return snapshot.frame(
        """
        WITH flags AS (
            SELECT store_id::VARCHAR AS store_id, count(*) AS flagged FROM queued GROUP BY ALL
        )
        SELECT store_id, if(name <> store_id, name || ' (' || store_id || ')', store_id) AS name,
            clicks, coalesce(flagged, 0) AS flagged
        FROM sizes LEFT JOIN flags USING (store_id) ORDER BY 4 DESC, clicks DESC, store_id
        """,
        sizes=store_sizes(snapshot, month),
        queued=queue_in(snapshot, month)[["store_id"]],
    )


def store_traffic(workspace: Workspace, month: str, store_id: str) -> StoreTraffic:
    """The norm is the store's share of the site on an ordinary day, flagged clicks apart."""
    snapshot = workspace.read()
    hours = _hours(snapshot, month, store_id)
    hours["day"] = hours["hour"].dt.date
    hours["honest"] = (hours["clicks"] - hours["flagged"]).clip(lower=0)
    hours["pace"] = hours["site"] - hours["clicks"]
    if hours["pace"].sum() < hours["clicks"].sum() / 10:
        # With next to no other stores to go by, the store's ordinary week sets the pace.
        week = [hours["hour"].dt.day_of_week, hours["hour"].dt.hour]
        hours["pace"] = hours.groupby(week)["honest"].transform("median")
    days = hours.groupby("day")[["clicks", "flagged", "honest", "pace"]].sum()
    open_days = days[days["clicks"].cumsum().gt(0) & days["pace"].gt(0)]
    share, spread = _norm(open_days["honest"], open_days["pace"])

    days["expected"], hours["expected"] = share * days["pace"], share * hours["pace"]
    days["low"] = (np.sqrt(days["expected"]) - _BAND_DEVIATIONS * spread).clip(lower=0) ** 2
    days["high"] = (np.sqrt(days["expected"]) + _BAND_DEVIATIONS * spread) ** 2
    first = date.fromisoformat(f"{month}-01")
    return StoreTraffic(
        hours.loc[hours["day"] >= first, ["hour", "clicks", "flagged", "expected"]],
        days[days.index >= first].drop(columns=["honest", "pace"]).reset_index(),
    )


def confirmed_and_open(workspace: Workspace, month: str, store_id: str) -> tuple[Stake, Stake]:
    """The store's clicks that earn a credit, flagged or not, and those that wait for a decision."""
    snapshot = workspace.read()
    spam = snapshot.arrow(
        """
        WITH spam AS (
            SELECT click_id FROM click_verdicts
            WHERE time >= $start AND time < $end AND verdict = 'spam'
        )
        SELECT click_id, time, store_id, category_id, price, label
        FROM clicks SEMI JOIN spam USING (click_id)
        WHERE time >= $start AND time < $end AND store_id = $store
        """,
        store=store_id,
        **snapshot.period(month).bounds,
    )
    waiting = _stake(_queued(snapshot, month, store_id), "open")
    return _stake(with_status(snapshot, spam), "confirmed"), waiting


def store_day(workspace: Workspace, store_id: str, day: date, expected: float) -> StoreDay:
    """Who was behind a day on which `expected` clicks were the norm."""
    snapshot, month = workspace.read(), f"{day:%Y-%m}"
    period = Period.of_days(day, day + timedelta(days=1), snapshot.site.time_zone)
    queued = _queued(snapshot, month, store_id)
    queued = queued[queued["time"].between(period.start, period.end, inclusive="left")]
    shares = [
        (case_id, len(own), own["status"].value_counts().to_dict(), _stake(own, "confirmed"))
        for case_id, own in queued.groupby("case_id")
    ]
    sizes = pd.DataFrame(shares, columns=["case_id", "clicks", "statuses", "confirmed"])
    sizes = sizes.sort_values("clicks", ascending=False, kind="stable")
    clicks = snapshot.arrow(
        f"""
        SELECT time >= $day_start AND time < $day_end AS that_day, ip, count(*) AS clicks,
            {", ".join(f"{column} AS {name}" for name, column in SLICES.items())}
        FROM clicks WHERE time >= $start AND time < $end AND store_id = $store GROUP BY ALL
        """,
        store=store_id,
        day_start=period.start,
        day_end=period.end,
        **snapshot.period(month).bounds,
    )
    addresses = snapshot.frame(
        """
        WITH flags AS (SELECT ip::VARCHAR AS ip, count(*) AS flagged FROM queued GROUP BY ALL)
        SELECT ip, min(network) AS network, min(country) AS country, sum(clicks)::BIGINT AS clicks,
            coalesce(min(flagged), 0) AS flagged
        FROM counted LEFT JOIN flags USING (ip) WHERE that_day
        GROUP BY ip ORDER BY 4 DESC, flagged DESC, ip LIMIT $most
        """,
        counted=clicks,
        queued=queued[["ip"]],
        most=_MOST_ROWS,
    )
    slices = {
        name: snapshot.frame(
            f"""
            WITH shares AS (
                SELECT {name} AS name, sum(clicks) FILTER (that_day)::BIGINT AS today,
                    coalesce(sum(clicks) FILTER (NOT that_day), 0) AS otherwise,
                    otherwise / greatest(sum(sum(clicks) FILTER (NOT that_day)) OVER (), 1) AS share
                FROM counted GROUP BY name
            )
            SELECT name, today AS clicks, share * $expected AS expected FROM shares
            WHERE name IS NOT NULL AND today > 0 ORDER BY today - expected DESC, name LIMIT $most
            """,
            counted=clicks,
            expected=expected,
            most=_MOST_ROWS,
        )
        for name in SLICES
    }
    return StoreDay(
        sizes.merge(cases(workspace, month)[["case_id", "title"]]),
        addresses,
        {name: rows for name, rows in slices.items() if len(rows)},
    )


def _queued(snapshot: Snapshot, month: str, store_id: str) -> pd.DataFrame:
    queued = queue_in(snapshot, month)
    return queued.loc[queued["store_id"] == store_id, ["time", "ip", "case_id", "status", "amount"]]


def _stake(clicks: pd.DataFrame, status: str) -> Stake:
    return Stake.of(clicks[clicks["status"] == status])


def _hours(snapshot: Snapshot, month: str, store_id: str) -> pd.DataFrame:
    """Each hour with clicks on the site."""
    period = snapshot.period(month)
    seen = period.widened(HISTORY, timedelta(0))
    counted = snapshot.scan(
        "clicks",
        seen,
        f"""
        SELECT {QUARTER_HOUR} AS time, count(*) AS site,
            count(*) FILTER (store_id = $store) AS clicks
        FROM clicks WHERE time >= $start AND time < $end GROUP BY 1
        """,
        store=store_id,
    )
    return snapshot.frame(
        """
        WITH quarters AS (
            FROM counted
            UNION ALL BY NAME
            SELECT time, 1 AS flagged FROM queued
            UNION ALL BY NAME
            SELECT any_value(time) AS time, 1 AS flagged FROM click_flags
            WHERE time >= $start AND time < $month_start AND store_id = $store GROUP BY click_id
        )
        SELECT date_trunc('hour', local(time)) AS hour,
            coalesce(sum(COLUMNS(['site', 'clicks', 'flagged'])), 0)::BIGINT
        FROM quarters GROUP BY hour ORDER BY hour
        """,
        queued=_queued(snapshot, month, store_id)[["time"]],
        store=store_id,
        counted=counted,
        start=seen.start,
        month_start=period.start,
    )


def _norm(clicks: "pd.Series[int]", pace: "pd.Series[float]") -> tuple[float, float]:
    """Clicks for each unit of pace on an ordinary day, and the deviation of their square root.

    That of a count by chance alone is a half. Medians keep a sale from moving either.
    """
    if clicks.empty:
        return 0.0, 0.5
    typical = np.sqrt((clicks / pace).median() * pace)
    spread = max(1.4826 * float(np.median(np.abs(np.sqrt(clicks) - typical))), 0.5)
    ordinary = np.sqrt(clicks) <= typical + _BAND_DEVIATIONS * spread
    return float(clicks[ordinary].sum() / pace[ordinary].sum()), spread
