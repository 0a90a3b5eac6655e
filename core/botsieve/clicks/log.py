"""A stretch of clicks as arrays of numbers, which is all that the features need."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from botsieve.workspace import Period, SiteSettings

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


class ClickSource(Protocol):
    """A snapshot, or anything else that can query a table of `clicks`."""

    @property
    def site(self) -> SiteSettings: ...

    def arrow(self, sql: str, /, **arguments: Any) -> pa.Table: ...


def load_log(source: ClickSource, period: Period, last_import: int | None = None) -> ClickLog:
    """The period's clicks, or only those that had been imported by `last_import`."""
    # Numbering 64-bit hashes is several times faster than numbering the texts themselves.
    keys = ", ".join(
        f"CASE WHEN {column} IS NULL THEN 0 ELSE hash({column}) | 1 END AS {key}"
        for key, column in _KEYS.items()
    )
    table = source.arrow(
        f"""
        SELECT click_id, epoch_us(time) AS time_us, {keys}, hosting,
            country = $home AS home_country, list_contains($region, country) AS home_region
        FROM clicks
        WHERE time >= $start AND time < $end AND coalesce(import_id <= $last_import, true)
        """,
        home=source.site.home_country,
        region=source.site.region,
        last_import=last_import,
        **period.bounds,
    )
    if not _in_order(table):
        table = table.sort_by([("time_us", "ascending"), ("click_id", "ascending")])
    time_us = table["time_us"].to_numpy()
    with ThreadPoolExecutor(2) as threads:
        codes = threads.map(lambda key: _numbered(table[key].to_numpy()), _KEYS)
    return ClickLog(
        click_id=table["click_id"],
        time_us=time_us,
        local_hour=_local_hours(time_us, source.site),
        codes=dict(zip(_KEYS, codes, strict=True)),
        marks={
            mark: table[mark].cast(pa.float32()).to_numpy()
            for mark in ("home_country", "home_region", "hosting")
        },
    )


def _in_order(table: pa.Table) -> bool:
    """Stored files mostly are, and to check costs a tenth of sorting."""
    steps, ids = np.diff(table["time_us"].to_numpy()), table["click_id"]
    rising = pc.less_equal(ids[:-1], ids[1:]).to_numpy()
    return bool(((steps > 0) | ((steps == 0) & rising)).all())


def _numbered(hashes: NDArray[np.uint64]) -> Codes:
    codes = pd.factorize(hashes)[0].astype(np.int32)
    codes[hashes == 0] = -1
    return codes


def _local_hours(time_us: NDArray[np.int64], site: SiteSettings) -> Codes:
    instants = pd.DatetimeIndex(time_us.astype("datetime64[us]"), tz="UTC")
    wall_clock = instants.tz_convert(site.time_zone).tz_localize(None)
    return wall_clock.to_numpy().astype("datetime64[h]").astype(np.int32)
