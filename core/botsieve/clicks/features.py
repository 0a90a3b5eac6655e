"""A click's features: the thesis's 312 window counts and three flags, our own, and the signals.

The whole matrix for a month would take gigabytes, so it is made in blocks and never stored.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from botsieve.clicks import habits
from botsieve.clicks.log import ClickLog, Rows, load_log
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

_OWN_FAMILIES = (habits.routine, habits.network, habits.account, habits.store_side)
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
    log: ClickLog, rows: Rows, block_rows: int = _BLOCK_ROWS, *, fleeting: bool = False
) -> Iterator[tuple[Rows, pd.DataFrame]]:
    """All features of the ascending `rows`, in blocks.

    A `fleeting` block is overwritten by the next, which spares the cost of fresh memory.
    """
    values = np.empty((0, 0), np.float32)
    for stretch in _pieces(rows, block_rows * _BLOCKS_PER_HISTORY_PASS):
        own = _flags(log, stretch) | _own_features(log, stretch) | log.signals(stretch)
        names = [*WINDOW_FEATURES, *own]
        for start in range(0, len(stretch), block_rows):
            part = slice(start, start + block_rows)
            block = stretch[part]
            if not fleeting or len(values) < len(block):
                values = np.empty((len(block), len(names)), np.float32)
            filled = values[: len(block)]
            window_features(log, block, filled)
            filled[:, len(WINDOW_FEATURES) :] = np.array([each[part] for each in own.values()]).T
            yield block, pd.DataFrame(filled, columns=names, copy=False)
        own.clear()  # before the next stretch's are made


def window_features(log: ClickLog, rows: Rows, out: NDArray[np.float32]) -> None:
    """Fill the first columns of `out` with the 312 window features of `rows`."""
    windows = [(span_s * 10**6 // 2,) * 2 for span_s in SPANS_S.values()]
    targets = [log.codes[target] for target in TARGETS]

    def fill(origin: str) -> None:
        first_column = ORIGINS.index(origin) * len(windows) * WIDTH
        sweep(log.time_us, log.codes[origin], targets, windows, rows, out, first_column)

    with ThreadPoolExecutor(os.cpu_count()) as threads:
        list(threads.map(fill, ORIGINS))


def _flags(log: ClickLog, rows: Rows) -> habits.Columns:
    night = (log.local_hour[rows] % 24 < 6).astype(np.float32)
    return {"night": night} | {m: log.marks[m][rows] for m in ("home_country", "home_region")}


def _own_features(log: ClickLog, rows: Rows) -> habits.Columns:
    def described(family: Callable[[ClickLog, Rows], habits.Columns]) -> habits.Columns:
        """A column that is a view would keep all of its sweep's values in memory."""
        return {name: np.ascontiguousarray(column) for name, column in family(log, rows).items()}

    with ThreadPoolExecutor(2) as threads:
        families = threads.map(described, _OWN_FAMILIES)
    return {name: column for family in families for name, column in family.items()}


def _pieces(rows: Rows, size: int) -> list[Rows]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]
