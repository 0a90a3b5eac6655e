"""Scan every store through every lens."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from heapq import nlargest
from itertools import chain

import numpy as np
import pandas as pd

from botsieve.causes.spikes import scan
from botsieve.causes.spikes.gathering import THREADS, Flags
from botsieve.causes.spikes.lenses import LENSES, Lens
from botsieve.causes.spikes.scan import Window
from botsieve.causes.spikes.series import family_of
from botsieve.causes.spikes.visits import between, store_rows

_LEAST_DRIFT = 0.03
_MOST_OF_A_LENS = 400
"""A lens that finds more sees a change in the whole site, and judging them all would take hours."""


@dataclass(frozen=True)
class Surge:
    """A window in which a slice of a store had too many of a lens's hits."""

    store: int
    lens: Lens
    value: int
    """Of the column by which the lens cuts the store into slices."""
    window: Window

    def in_slice(self, visits: pd.DataFrame) -> Flags:
        by = self.lens.by
        return np.asarray(visits[by].to_numpy() == self.value) if by else np.ones(len(visits), bool)

    def accuses(self, visits: pd.DataFrame) -> Flags:
        """What one country, network or browser did is no evidence against the others."""
        return self.in_slice(visits) | (self.lens.by == "category")

    def covers(self, visits: pd.DataFrame) -> Flags:
        """Which of the store's visits lie in the window and the slice."""
        return between(visits, self.window.start, self.window.end) & self.in_slice(visits)


def find_surges(visits: pd.DataFrame) -> list[Surge]:
    """The strongest first. `visits` is ordered by store and hour."""
    stores, span_h = store_rows(visits), int(np.ptp(visits["hour"].to_numpy())) + 1

    def through(lens: Lens) -> list[Surge]:
        family = dict(family_of(visits, stores, lens))
        windows = partial(
            scan.windows,
            drift=scan.drift(list(family.values()), _LEAST_DRIFT),
            bar=scan.bar(len(family) * span_h),
            lift=lens.lift,
            step_h=lens.step_h,
            longest_h=max(lens.step_h, min(lens.longest_h, span_h * 3 // 4)),
        )
        found = (
            Surge(store, lens, value, window)
            for (store, value), series in family.items()
            for window in windows(series)
        )
        return nlargest(max(_MOST_OF_A_LENS, len(stores) // 2), found, key=_score)

    with ThreadPoolExecutor(THREADS) as threads:
        return sorted(chain.from_iterable(threads.map(through, LENSES)), key=_score, reverse=True)


def _score(surge: Surge) -> float:
    return surge.window.score
