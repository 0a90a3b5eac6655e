"""Scan every store through every lens."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numba import njit

from botsieve.clicks.spikes import scan
from botsieve.clicks.spikes.gathering import THREADS, Flags, Floats, Ints
from botsieve.clicks.spikes.lenses import LENSES, Lens
from botsieve.clicks.spikes.scan import Series, Window
from botsieve.clicks.spikes.visits import between, store_rows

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
    with ThreadPoolExecutor(THREADS) as threads:
        found = [surge for surges in threads.map(site.surges, LENSES) for surge in surges]
    return sorted(found, key=lambda surge: -surge.window.score)


class _Site:
    def __init__(self, visits: pd.DataFrame) -> None:
        self.visits, self.rows = visits, store_rows(visits)
        self.hours = visits["hour"].to_numpy()
        self.day = self.hours // 24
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
            slices, runs = _slices(values[rows][hits], hours[hits])
            if not runs:
                continue
            pooled = slices if lens.within else np.zeros(1, np.uint16)
            trials = _tally(pooled, pools[rows], hours, tried, self.days * 24)
            own_trials = trials.reshape(len(pooled), -1, 24).sum(axis=2)
            own_hits = _tally(slices, values[rows], self.day[rows], hits, self.days)
            theirs, others = site_hits[slices] - own_hits, site_trials[pooled] - own_trials
            own = own_hits.sum(axis=1) / (own_trials.sum(axis=1) + 1)
            overall = (theirs.sum(axis=1) + own) / (others.sum(axis=1) + 1)
            shares = (theirs + _SITE_PRIOR_VISITS * overall[:, None]) / (
                others + _SITE_PRIOR_VISITS
            )
            for number, value in enumerate(slices.tolist()):
                hourly = trials[number if lens.within else 0]
                yield (store, value), Series(runs[number], hourly, shares[number])

    def _by_day(self, values: Ints, chosen: Flags) -> Floats:
        every = np.arange(int(values.max()) + 1).astype(np.uint16)
        return np.asarray(_tally(every, values, self.day, chosen, self.days))


@njit(cache=True, nogil=True)
def _tally(wanted: Ints, values: Ints, times: Ints, chosen: Flags, length: int) -> Floats:
    """For each of the `wanted` values, which are in order, its chosen rows at each time."""
    place = np.full(np.int64(wanted[-1]) + 1, -1, np.int32)
    for number, value in enumerate(wanted):
        place[value] = number
    counts = np.zeros((len(wanted), length))
    for row in range(len(values)):
        if values[row] < len(place) and place[values[row]] >= 0:
            counts[place[values[row]], times[row]] += chosen[row]
    return counts


def _slices(values: Ints, hours: Ints) -> tuple[Ints, list[Ints]]:
    """The values that have enough hits to make a surge, and the hours of each."""
    order = np.argsort(values, kind="stable")
    values, hours = values[order], hours[order]
    edges = np.concatenate([[0], np.flatnonzero(values[1:] != values[:-1]) + 1, [len(values)]])
    enough = np.flatnonzero(np.diff(edges) >= scan.FEWEST_HITS)
    return values[edges[enough]], [hours[edges[at] : edges[at + 1]] for at in enough]
