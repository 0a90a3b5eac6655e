"""A click's features: the thesis's 312 window counts and three flags, our own, and the signals.

The whole matrix for a month would take gigabytes, so it is made in blocks and never stored.
"""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from botsieve.clicks import habits
from botsieve.clicks.log import ClickLog, Rows, blank_log, load_log
from botsieve.clicks.sweep import WIDTH, sweep
from botsieve.workspace import Period, Snapshot

ORIGINS = ("ip", "asn", "host", "range")
TARGETS = ("store", "product", "category", "top_category")
SPANS_S = {"10s": 10, "10m": 600, "30m": 1800, "10h": 36_000, "40h": 144_000, "80h": 288_000}
MARGIN = timedelta(hours=40)
"""Half the longest span: how far past a click its features can see."""

_MEASURES = ["clicks"] + [f"{m}_{t}" for t in TARGETS for m in ("same", "share", "distinct")]
WINDOW_FEATURES = [f"{o}_{m}_{span}" for o in ORIGINS for span in SPANS_S for m in _MEASURES]
PAPER_FEATURES = [*WINDOW_FEATURES, "night", "home_country", "home_region"]
NETWORK_KEYS = ["asn_key", "range_key"]
"""Digests, by which the default model looks up a network's record."""

_Family = Callable[[ClickLog, Rows], habits.Columns]
_OWN_FAMILIES = (
    habits.routine,
    habits.network_marks,
    habits.network,
    habits.account,
    habits.store_side,
)
_BLOCK_ROWS = 300_000
# Our own features look a fortnight back, so they are made for more rows at a time.
_BLOCKS_PER_HISTORY_PASS = 6


def with_context(period: Period) -> Period:
    """The clicks that the features of a period's clicks can see."""
    return period.widened(habits.HISTORY, MARGIN + timedelta(microseconds=1))


def feature_blocks(
    snapshot: Snapshot, period: Period
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """The period's clicks (`click_id`, `time`) and their features, a block at a time."""
    for month in map(snapshot.period, snapshot.months("clicks")):
        wanted = Period(max(month.start, period.start), min(month.end, period.end))
        if wanted.start < wanted.end:
            log = load_log(snapshot, with_context(wanted))
            for rows, features in features_of(log, log.rows_in(wanted)):
                yield log.clicks(rows).to_pandas(), features


def features_of(
    log: ClickLog,
    rows: Rows,
    block_rows: int = _BLOCK_ROWS,
    *,
    fleeting: bool = False,
    needed: Collection[str] | None = None,
) -> Iterator[tuple[Rows, pd.DataFrame]]:
    """The features of the ascending `rows`, in blocks: all, or at least those that are `needed`.

    A `fleeting` block is overwritten by the next, which spares the cost of fresh memory.
    """
    origins, families = _sources_of(needed)
    windows = [name for name in WINDOW_FEATURES if name.partition("_")[0] in origins]
    values = np.empty((0, 0), np.float32)
    for stretch in _pieces(rows, block_rows * _BLOCKS_PER_HISTORY_PASS):
        own = _flags(log, stretch) | _own_features(log, stretch, families) | log.signals(stretch)
        names = [*windows, *own]
        for start in range(0, len(stretch), block_rows):
            part = slice(start, start + block_rows)
            block = stretch[part]
            if not fleeting or len(values) < len(block):
                values = np.empty((len(block), len(names)), np.float32)
            filled = values[: len(block)]
            window_features(log, block, filled, origins)
            filled[:, len(windows) :] = np.array([each[part] for each in own.values()]).T
            yield block, pd.DataFrame(filled, columns=names, copy=False)
        own.clear()  # before the next stretch's are made


def window_features(
    log: ClickLog, rows: Rows, out: NDArray[np.float32], origins: Sequence[str] = ORIGINS
) -> None:
    """Fill the first columns of `out` with the window features of `rows`: 78 for each origin."""
    windows = [(span_s * 10**6 // 2,) * 2 for span_s in SPANS_S.values()]
    targets = [log.codes[target] for target in TARGETS]

    def fill(origin: str) -> None:
        first_column = origins.index(origin) * len(windows) * WIDTH
        sweep(log.time_us, log.codes[origin], targets, windows, rows, out, first_column)

    with ThreadPoolExecutor(os.cpu_count()) as threads:
        list(threads.map(fill, origins))


def _sources_of(needed: Collection[str] | None) -> tuple[Sequence[str], Sequence[_Family]]:
    """The origins and the families to sweep. The starter model needs a third of the sweeps."""
    if needed is None:
        return ORIGINS, _OWN_FAMILIES
    asked = {name.partition("_")[0] for name in set(needed) & set(WINDOW_FEATURES)}
    families = [family for family in _OWN_FAMILIES if not _names_in(family).isdisjoint(needed)]
    return [origin for origin in ORIGINS if origin in asked], families


@cache
def _names_in(family: _Family) -> set[str]:
    return set(family(blank_log(), np.arange(1)))


def _flags(log: ClickLog, rows: Rows) -> habits.Columns:
    night = (log.local_hour[rows] % 24 < 6).astype(np.float32)
    return {"night": night} | {m: log.marks[m][rows] for m in ("home_country", "home_region")}


def _own_features(log: ClickLog, rows: Rows, families: Sequence[_Family]) -> habits.Columns:
    def described(family: _Family) -> habits.Columns:
        """A column that is a view would keep all of its sweep's values in memory."""
        return {name: np.ascontiguousarray(column) for name, column in family(log, rows).items()}

    with ThreadPoolExecutor(2) as threads:
        found = threads.map(described, families)
    return {name: column for family in found for name, column in family.items()}


def _pieces(rows: Rows, size: int) -> list[Rows]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]
