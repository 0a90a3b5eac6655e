"""A month's clicks at a glance: when, from where and on which stores, spam beside ham."""

from dataclasses import dataclass
from decimal import Decimal

import pandas as pd
import pyarrow as pa

from botsieve.review.queue import queued_clicks
from botsieve.workspace import Workspace
from botsieve.workspace.period import QUARTER_HOUR

_CHOSEN = "time >= $start AND time < $end AND ($store IS NULL OR store_id = $store)"

_PLACED = "click_id, time, ip, country, host, store_id, store_name"

# Spam is what has been removed, or is flagged and waits for a decision. Ham is all else.
_SUSPECTS = f"""
    WITH marked AS (
        SELECT {_PLACED}, amount, true AS flagged, status IN ('confirmed', 'removed') AS confirmed,
            status = 'open' AS open
        FROM queued
        UNION ALL
        SELECT {_PLACED}, NULL, false, true, false FROM removed ANTI JOIN queued USING (click_id)
    )
    FROM marked WHERE {_CHOSEN}
"""
_REMOVED = f"""
    WITH unflagged AS MATERIALIZED (
        SELECT click_id FROM click_verdicts ANTI JOIN queued USING (click_id)
        WHERE time >= $start AND time < $end AND verdict = 'spam'
    )
    SELECT {_PLACED} FROM clicks SEMI JOIN unflagged USING (click_id)
    WHERE {_CHOSEN}
    UNION
    FROM imported
"""

# One pass gives every split.
_KEYS = f"""
    {QUARTER_HOUR} AS quarter, country, host, store_id, min(store_name) AS store_name,
    grouping(quarter, country, host, store_id) AS split
"""
_SETS = "GROUPING SETS (quarter, country, host, store_id)"
_ALL_SPLITS = f"SELECT {_KEYS}, count(*) AS clicks FROM clicks WHERE {_CHOSEN} GROUP BY {_SETS}"
_SPAM_SPLITS = f"""
    SELECT {_KEYS}, count(*) FILTER (flagged) AS flagged, count(*) FILTER (confirmed) AS confirmed,
        count(*) FILTER (confirmed OR open) AS spam
    FROM suspects GROUP BY {_SETS}
"""
_BY_TIME, _BY_COUNTRY, _BY_NETWORK, _BY_STORE = 0b0111, 0b1011, 0b1101, 0b1110


@dataclass(frozen=True)
class Overview:
    """Each split has the columns `clicks`, `flagged`, `confirmed`, `spam` and `ham`."""

    days: pd.DataFrame
    hours: pd.DataFrame
    countries: pd.DataFrame
    regions: pd.DataFrame
    stores: pd.DataFrame
    networks: pd.DataFrame
    spam_by_address: "pd.Series[int]"
    """Largest first."""
    undecided_clicks: int
    undecided_amount: Decimal | None

    def total(self, column: str) -> int:
        return int(self.days[column].sum())

    @property
    def addresses_behind_half(self) -> int:
        counts = self.spam_by_address
        return int((counts.cumsum() - counts < counts.sum() / 2).sum())


def overview(workspace: Workspace, month: str, store: str | None = None) -> Overview:
    snapshot = workspace.read()
    suspects = _suspects(workspace, month, store)
    splits = snapshot.arrow(
        f"""
        WITH splits AS (FROM totals UNION ALL BY NAME {_SPAM_SPLITS})
        SELECT * REPLACE (min(store_name) OVER (PARTITION BY split, store_id) AS store_name)
        FROM splits
        """,
        totals=snapshot.scan("clicks", snapshot.period(month), _ALL_SPLITS, store=store),
        suspects=suspects,
    )

    def split(kind: int, key: str, order: str = "spam DESC, clicks DESC, 1") -> pd.DataFrame:
        sums = ", ".join(
            f"coalesce(sum({n}), 0)::BIGINT AS {n}"
            for n in ("clicks", "flagged", "confirmed", "spam")
        )
        return snapshot.frame(
            f"""
            SELECT *, clicks - spam AS ham
            FROM (SELECT {key}, {sums} FROM splits WHERE split = $kind GROUP BY 1) ORDER BY {order}
            """,
            splits=splits,
            kind=kind,
        )

    countries = split(_BY_COUNTRY, "country")
    [(undecided, amount)] = snapshot.rows(
        "SELECT count(*), sum(amount) FROM suspects WHERE open", suspects=suspects
    )
    return Overview(
        days=split(_BY_TIME, "local(quarter)::DATE AS day", "day"),
        hours=split(_BY_TIME, "hour(local(quarter)) AS hour", "hour"),
        countries=countries,
        regions=_regions(countries, snapshot.site.home_country, snapshot.site.neighbours),
        stores=split(_BY_STORE, "coalesce(store_name, store_id, 'No store') AS store"),
        networks=split(_BY_NETWORK, "coalesce(host, 'Unknown') AS network"),
        spam_by_address=_by_address(suspects),
        undecided_clicks=undecided,
        undecided_amount=amount,
    )


def _suspects(workspace: Workspace, month: str, store: str | None) -> pa.Table:
    snapshot = workspace.read()
    period = snapshot.period(month)
    queue = queued_clicks(workspace, month)[[*_PLACED.split(", "), "status", "amount"]]
    given = {"queued": pa.Table.from_pandas(queue), "store": store, **period.bounds}
    labelled = f"SELECT {_PLACED} FROM clicks WHERE time >= $start AND time < $end AND label = 1"
    removed = snapshot.arrow(_REMOVED, imported=snapshot.scan("clicks", period, labelled), **given)
    return snapshot.arrow(_SUSPECTS, removed=removed, **given)


def _regions(countries: pd.DataFrame, home: str, neighbours: list[str]) -> pd.DataFrame:
    names = dict.fromkeys(neighbours, "Neighbours") | {home: "Home"}
    region = countries["country"].map(lambda code: names.get(code, "Abroad"), na_action="ignore")
    sums = (
        countries.drop(columns="country").groupby(region.fillna("Unknown").rename("region")).sum()
    )
    order = ["Home", "Neighbours", "Abroad", *["Unknown"] * ("Unknown" in sums.index)]
    return sums.reindex(order, fill_value=0).reset_index()


def _by_address(suspects: pa.Table) -> "pd.Series[int]":
    rows = suspects.select(["ip", "confirmed", "open"]).to_pandas()
    return rows.loc[rows["confirmed"] | rows["open"], "ip"].value_counts()
