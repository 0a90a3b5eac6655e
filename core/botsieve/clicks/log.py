"""A stretch of clicks as arrays of numbers, which is all that the features need."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from botsieve.workspace import Period, SiteSettings, Snapshot

Rows = NDArray[np.int64]
Codes = NDArray[np.int32]

_KEYS = {
    "ip": "ip",
    "asn": "asn",
    "host": "host",
    "range": "range",
    "user": "user_id",
    "store": "store_id",
    "product": "product_id",
    "category": "category_id",
    "top_category": "top_category_id",
}


@dataclass(frozen=True)
class ClickLog:
    """Clicks in order of time. A click's position is its row in every array."""

    click_id: pa.ChunkedArray
    time_us: NDArray[np.int64]
    local_hour: Codes
    """Whole hours since 1970 on the workspace's wall clock."""
    codes: dict[str, Codes]
    """Each origin and target as small numbers, with -1 where it is unknown."""
    marks: dict[str, NDArray[np.float32]]
    """`home_country`, `home_region` and `hosting`: 1, 0, or NaN where it is unknown."""

    def rows_in(self, period: Period) -> Rows:
        ends = np.array([period.start, period.end], dtype="datetime64[us]").astype(np.int64)
        return np.arange(*np.searchsorted(self.time_us, ends))

    def rows_of(self, click_ids: pd.Series) -> Rows:
        wanted = pa.array(click_ids, self.click_id.type)
        return np.flatnonzero(pc.is_in(self.click_id, wanted).to_numpy())

    def clicks(self, rows: Rows) -> pa.Table:
        time = self.time_us[rows].astype("datetime64[us]")
        return pa.table({"click_id": self.click_id.take(rows), "time": time})


def load_log(snapshot: Snapshot, period: Period, last_import: int | None = None) -> ClickLog:
    """The period's clicks, or only those that had been imported by `last_import`."""
    # Numbering 64-bit hashes is several times faster than numbering the texts themselves.
    keys = ", ".join(
        f"CASE WHEN {column} IS NULL THEN 0 ELSE hash({column}) | 1 END AS {key}"
        for key, column in _KEYS.items()
    )
    table = snapshot.arrow(
        f"""
        SELECT click_id, epoch_us(time) AS time_us, {keys}, hosting,
            country = $home AS home_country, list_contains($region, country) AS home_region
        FROM clicks
        WHERE time >= $start AND time < $end AND coalesce(import_id <= $last_import, true)
        ORDER BY time, click_id
        """,
        home=snapshot.site.home_country,
        region=snapshot.site.region,
        last_import=last_import,
        **period.bounds,
    )
    time_us = table["time_us"].to_numpy()
    return ClickLog(
        click_id=table["click_id"],
        time_us=time_us,
        local_hour=_local_hours(time_us, snapshot.site),
        codes={key: _numbered(table[key].to_numpy()) for key in _KEYS},
        marks={
            mark: table[mark].cast(pa.float32()).to_numpy()
            for mark in ("home_country", "home_region", "hosting")
        },
    )


def _numbered(hashes: NDArray[np.uint64]) -> Codes:
    codes = pd.factorize(hashes)[0].astype(np.int32)
    codes[hashes == 0] = -1
    return codes


def _local_hours(time_us: NDArray[np.int64], site: SiteSettings) -> Codes:
    instants = pd.DatetimeIndex(time_us.astype("datetime64[us]"), tz="UTC")
    wall_clock = instants.tz_convert(site.time_zone).tz_localize(None)
    return wall_clock.to_numpy().astype("datetime64[h]").astype(np.int32)
