"""Scan every store through every lens."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numba import njit

from botsieve.clicks.spikes import scan
from botsieve.clicks.spikes.lenses import LENSES, Lens
from botsieve.clicks.spikes.scan import Series, Window
from botsieve.clicks.spikes.visits import Flags, Floats, Ints, between, store_rows

_LEAST_DRIFT = 0.03
_SITE_PRIOR_VISITS = 200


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

    def covers(self, visits: pd.DataFrame) -> Flags:
        """Which of the store's visits lie in the window and the slice."""
        return between(visits, self.window.start, self.window.end) & self.in_slice(visits)


def find_surges(visits: pd.DataFrame) -> list[Surge]:
    """The strongest first. `visits` is ordered by store and hour."""
    site = _Site(visits)
    with ThreadPoolExecutor(2) as threads:
        found = [surge for surges in threads.map(site.surges, LENSES) for surge in surges]
    return sorted(found, key=lambda surge: -surge.window.score)


class _Site:
    def __init__(self, visits: pd.DataFrame) -> None:
        self.visits, self.rows = visits, store_rows(visits)
        self.hours = visits["hour"].to_numpy()
        self.days = int(self.hours.max()) // 24 + 1
        self.span_h = int(np.ptp(self.hours)) + 1

    def surges(self, lens: Lens) -> list[Surge]:
        family = dict(self._family(lens))
        drift = scan.drift(list(family.values()), _LEAST_DRIFT)
        bar = scan.bar(len(family) * self.span_h)
        longest_h = max(lens.step_h, min(lens.longest_h, self.span_h * 3 // 4))
        return [
            Surge(store, lens, value, window)
            for (store, value), series in family.items()
            for window in scan.windows(
                series,
                drift=drift,
                bar=bar,
                lift=lens.lift,
                step_h=lens.step_h,
                longest_h=longest_h,
            )
        ]

    def _family(self, lens: Lens) -> Iterator[tuple[tuple[int, int], Series]]:
        """A slice's hits among the store's trials, beside the same share in the other stores."""
        hit, trial = lens.hit(self.visits), lens.trial(self.visits)
        whole = np.zeros(len(hit), np.uint16)
        values = self.visits[lens.by].to_numpy() if lens.by else whole
        pools = values if lens.within else whole
        site_hits, site_trials = self._by_day(values, hit), self._by_day(pools, trial)
        for store, rows in self.rows.items():
            hours, hits, tried = self.hours[rows], hit[rows], trial[rows]
            own = dict(_slices(pools[rows][tried], hours[tried]))
            trials: dict[int, tuple[Floats, Floats]] = {}
            for value, at in _slices(values[rows][hits], hours[hits]):
                pool = value if lens.within else 0
                if pool not in trials:
                    hourly = np.bincount(own[pool], minlength=self.days * 24).astype(float)
                    trials[pool] = hourly, site_trials[pool] - hourly.reshape(-1, 24).sum(axis=1)
                hourly, others = trials[pool]
                theirs = site_hits[value] - np.bincount(at // 24, minlength=self.days)
                overall = (theirs.sum() + len(at) / (len(own[pool]) + 1)) / (others.sum() + 1)
                share = (theirs + _SITE_PRIOR_VISITS * overall) / (others + _SITE_PRIOR_VISITS)
                yield (store, value), Series(at, hourly, share)

    def _by_day(self, values: Ints, chosen: Flags) -> Ints:
        return _count_by_day(values, self.hours, chosen, self.days)


@njit(cache=True, nogil=True)
def _count_by_day(values: Ints, hours: Ints, chosen: Flags, days: int) -> Ints:
    counts = np.zeros((np.int64(values.max()) + 1, days), np.int32)
    for row in range(len(values)):
        counts[values[row], hours[row] // 24] += chosen[row]
    return counts


def _slices(values: Ints, hours: Ints) -> Iterator[tuple[int, Ints]]:
    """Yield the hours of each value that has enough of them to make a surge."""
    if len(values) < scan.FEWEST_HITS:
        return
    order = np.argsort(values, kind="stable")
    values, hours = values[order], hours[order]
    edges = np.concatenate([[0], np.flatnonzero(values[1:] != values[:-1]) + 1, [len(values)]])
    for at in np.flatnonzero(np.diff(edges) >= scan.FEWEST_HITS):
        yield int(values[edges[at]]), hours[edges[at] : edges[at + 1]]
