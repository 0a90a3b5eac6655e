"""A stretch of clicks as arrays of numbers, which is all that the features need."""

import zlib
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from botsieve.behaviour.facts import VISITOR
from botsieve.behaviour.signals import FEATURES
from botsieve.behaviour.visitors import Visitors, telling_imports, visitors_of_clicks
from botsieve.workspace import Period, SiteSettings
from botsieve.workspace.period import ALWAYS

Rows = NDArray[np.int64]
Codes = NDArray[np.int32]

# Numbering 64-bit hashes is several times faster than numbering the texts themselves.
# A CDN's address stands in front of everyone, so each click through it counts as a lone visitor's.
_KEYS = {key: f"if(network_kind = 'cdn', NULL, {key})" for key in ("asn", "range")} | {
    key: f"CASE WHEN {column} IS NOT NULL THEN hash({column}) END"
    for key, column in {
        "ip": "if(network_kind = 'cdn', click_id, ip)",
        "host": "if(network_kind = 'cdn', NULL, host)",
        "user": "user_id",
        **{key: f"{key}_id" for key in ("store", "product", "category", "top_category")},
    }.items()
}
_MARKS = ("home_country", "home_region", "hosting")
_QUARTER_HOUR_US = 900 * 10**6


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
    visitor: pa.ChunkedArray | None
    """Null where a click does not say how it was asked for, and None where none ever does."""
    visitors: Callable[[str], Visitors | None]
    """Those of a month."""

    def rows_in(self, period: Period) -> Rows:
        ends = np.array([period.start, period.end], dtype="datetime64[us]").astype(np.int64)
        return np.arange(*np.searchsorted(self.time_us, ends))

    def rows_of(self, click_ids: pd.Series) -> Rows:
        wanted = pa.array(click_ids, self.click_id.type)
        return np.flatnonzero(pc.is_in(self.click_id, wanted).to_numpy())

    def signals(self, rows: Rows) -> dict[str, NDArray[np.float32]]:
        """What each signal adds to the log-odds of the rows, or NaN where none is known."""
        if self.visitor is None:
            return {}
        weights = np.full((len(rows), len(FEATURES)), np.nan, np.float32)
        months = self.local_hour[rows].astype("datetime64[h]").astype("datetime64[M]")
        for month in np.unique(months):
            if known := self.visitors(str(month)):
                wanted = np.flatnonzero(months == month)
                place = pc.index_in(self.visitor.take(rows[wanted]), pa.array(known.weights.index))
                found = place.is_valid().to_numpy()
                weights[wanted[found]] = known.weights.to_numpy()[place.drop_null().to_numpy()]
        return dict(zip(FEATURES, weights.T, strict=True))

    def clicks(self, rows: Rows) -> pa.Table:
        """The `click_id` and `time` of ascending rows."""
        first, end = (rows[0], rows[-1] + 1) if len(rows) else (0, 0)
        ids = self.click_id[first:end].take(rows - first)  # which first joins all that it is given
        return pa.table({"click_id": ids, "time": self.time_us[rows].astype("datetime64[us]")})


class ClickSource(Hashable, Protocol):
    """A snapshot, or anything else that can query a table of `clicks`."""

    @property
    def site(self) -> SiteSettings: ...

    def arrow(self, sql: str, /, **arguments: Any) -> pa.Table: ...


def load_log(
    source: ClickSource,
    period: Period,
    last_import: int | None = None,
    until: datetime | None = None,
) -> ClickLog:
    """The period's clicks, or only those before `until` that `last_import` had brought."""
    period = Period(period.start, min(period.end, until or period.end))
    telling = telling_imports(source, ALWAYS, last_import)
    visitor = f"if(coalesce(import_id, 0) IN {telling}, {VISITOR}, NULL)" if telling else "NULL"
    table = source.arrow(
        f"""
        SELECT click_id, epoch_us(time) AS time_us, hosting, {visitor} AS visitor,
            country = $home AS home_country, list_contains($region, country) AS home_region,
            {", ".join(f"{value} AS {key}" for key, value in _KEYS.items())}
        FROM clicks
        WHERE time >= $start AND time < $end AND coalesce(import_id <= $last_import, true)
        """,
        home=source.site.home_country,
        region=source.site.region,
        last_import=last_import,
        **period.bounds,
    )
    time_us = table["time_us"].to_numpy()
    if (time_us[1:] < time_us[:-1]).any():  # stored files mostly are in order
        table = table.sort_by("time_us")
        time_us = table["time_us"].to_numpy()
    with ThreadPoolExecutor(2) as threads:
        numbered = dict(zip(_KEYS, threads.map(_numbered, map(table.column, _KEYS)), strict=True))
    return ClickLog(
        click_id=table["click_id"],
        time_us=time_us,
        local_hour=_local_hours(time_us, source.site),
        codes={key: codes for key, (codes, _) in numbered.items()},
        marks={mark: table[mark].cast(pa.float32()).to_numpy() for mark in _MARKS}
        | {f"{key}_key": _digests(*numbered[key]) for key in ("asn", "range")},
        visitor=table["visitor"] if telling else None,
        visitors=lambda month: visitors_of_clicks(
            source, Period.of_month(month, source.site.time_zone), last_import, until
        ),
    )


def blank_log() -> ClickLog:
    """One click of which nothing is known. Its features show which columns there are."""
    marks = (*_MARKS, "asn_key", "range_key")
    return ClickLog(
        click_id=pa.chunked_array([[""]]),
        time_us=pa.array([0]).to_numpy(),
        local_hour=np.zeros(1, np.int32),
        codes=dict.fromkeys(_KEYS, np.full(1, -1, np.int32)),
        marks=dict.fromkeys(marks, np.full(1, np.nan, np.float32)),
        visitor=None,
        visitors=lambda _: None,
    )


def _numbered(column: pa.ChunkedArray) -> tuple[Codes, pa.Array]:
    """Each row's code, and the values that the codes stand for."""
    coded = column.dictionary_encode().combine_chunks()
    return coded.indices.fill_null(-1).to_numpy().copy(), coded.dictionary


def _digests(codes: Codes, values: pa.Array) -> NDArray[np.float32]:
    """24 bits, which a float holds exactly. Stored models rely on them staying as they are."""
    digests = [zlib.crc32(str(value).encode()) >> 8 for value in values.to_pylist()]
    return np.array([*digests, np.nan], np.float32)[codes]


def _local_hours(time_us: NDArray[np.int64], site: SiteSettings) -> Codes:
    """Time zones differ from UTC by whole quarters of an hour, so only those are converted."""
    quarters = time_us // _QUARTER_HOUR_US
    firsts = np.flatnonzero(np.diff(quarters, prepend=quarters[:1] - 1))
    instants = pd.DatetimeIndex(time_us[firsts].astype("datetime64[us]"), tz="UTC")
    wall_clock = instants.tz_convert(site.time_zone).tz_localize(None)
    hours = wall_clock.to_numpy().astype("datetime64[h]").astype(np.int32)
    return hours.repeat(np.diff(firsts, append=len(time_us)))
