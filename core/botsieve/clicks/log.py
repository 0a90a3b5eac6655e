"""A stretch of clicks as arrays of numbers, which is all that the features need."""

import zlib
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
    """`home_country`, `home_region` and `hosting`: 1 or 0. `asn_key` and `range_key`: digests that
    are the same in any log. Each is NaN where it is unknown."""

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
        SELECT click_id, epoch_us(time) AS time_us, {keys},
            asn AS asn_key, range AS range_key, hosting,
            country = $home AS home_country, list_contains($region, country) AS home_region
        FROM clicks
        WHERE time >= $start AND time < $end AND coalesce(import_id <= $last_import, true)
        """,
        home=source.site.home_country,
        region=source.site.region,
        last_import=last_import,
        **period.bounds,
    )
    if (np.diff(table["time_us"].to_numpy()) < 0).any():  # stored files mostly are in order
        table = table.sort_by("time_us")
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
        }
        | {mark: _digests(table[mark]) for mark in ("asn_key", "range_key")},
    )


def _numbered(hashes: NDArray[np.uint64]) -> Codes:
    codes = pd.factorize(hashes)[0].astype(np.int32)
    codes[hashes == 0] = -1
    return codes


def _digests(values: pa.ChunkedArray) -> NDArray[np.float32]:
    """24 bits, which a float holds exactly. Stored models rely on them staying as they are."""
    coded = values.combine_chunks().dictionary_encode()
    digests = [zlib.crc32(str(value).encode()) >> 8 for value in coded.dictionary.to_pylist()]
    return np.array([*digests, np.nan], np.float32)[coded.indices.fill_null(-1).to_numpy()]


def _local_hours(time_us: NDArray[np.int64], site: SiteSettings) -> Codes:
    instants = pd.DatetimeIndex(time_us.astype("datetime64[us]"), tz="UTC")
    wall_clock = instants.tz_convert(site.time_zone).tz_localize(None)
    return wall_clock.to_numpy().astype("datetime64[h]").astype(np.int32)
