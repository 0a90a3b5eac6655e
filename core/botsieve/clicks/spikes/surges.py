"""Scan every store through every lens."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from heapq import nlargest

import numpy as np
import pandas as pd
from numba import njit

from botsieve.clicks.spikes import scan
from botsieve.clicks.spikes.gathering import THREADS, Flags, Floats, Ints
from botsieve.clicks.spikes.lenses import LENSES, Lens
from botsieve.clicks.spikes.scan import FEWEST_HITS, Series, Window
from botsieve.clicks.spikes.visits import between, store_rows

_LEAST_DRIFT = 0.03
_SITE_PRIOR_VISITS = 200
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
        self.days = int(self.hours.max()) // 24 + 1
        self.span_h = int(np.ptp(self.hours)) + 1

    def surges(self, lens: Lens) -> list[Surge]:
        family = dict(self._family(lens))
        drift = scan.drift(list(family.values()), _LEAST_DRIFT)
        bar = scan.bar(len(family) * self.span_h)
        longest_h = max(lens.step_h, min(lens.longest_h, self.span_h * 3 // 4))
        found = (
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
        )
        most = max(_MOST_OF_A_LENS, len(self.rows) // 2)
        return nlargest(most, found, key=lambda surge: surge.window.score)

    def _family(self, lens: Lens) -> Iterator[tuple[tuple[int, int], Series]]:
        """A slice's hits among the store's trials, beside the same share in the other stores."""
        hit, trial = lens.hit(self.visits), lens.trial(self.visits)
        values = self.visits[lens.by].to_numpy() if lens.by else np.zeros(len(hit), np.uint16)
        site = np.zeros((int(values.max()) + 1, self.days, 2), np.int32)
        _tally(values, self.hours, hit, trial, site)
        if not lens.within:
            site[..., 1] = site[..., 1].sum(axis=0)
        hits_of = np.zeros(len(site), np.int64)
        for store, rows in self.rows.items():
            own = values[rows], self.hours[rows], hit[rows], trial[rows]
            slices, ends, hits, trials, shares = _series(*own, lens.within, site, hits_of)
            for number in slices.argsort().tolist():
                run = hits[ends[number] : ends[number + 1]]
                series = Series(run, trials[number * lens.within], shares[number])
                yield (store, int(slices[number])), series


@njit(cache=True, nogil=True)
def _tally(values: Ints, hours: Ints, hit: Flags, trial: Flags, site: Ints) -> None:
    """The hits and trials of each value and day."""
    for row in range(len(values)):
        day = np.uint16(hours[row]) // np.uint16(24)
        site[values[row], day, 0] += hit[row]
        site[values[row], day, 1] += trial[row]


@njit(cache=True, nogil=True)
def _series(
    values: Ints, hours: Ints, hit: Flags, trial: Flags, within: bool, site: Ints, hits_of: Ints
) -> tuple[Ints, Ints, Ints, Floats, Floats]:
    """One store's slices with enough hits to make a surge. `hits_of` is zeros, and is left so.

    Gives their values; the edges and hours of their hits; their trials by hour, or unless `within`
    the store's; and the rest of the site's share by day.
    """
    slices, count = np.empty(len(values) // FEWEST_HITS + 1, np.int64), 0
    for row in range(len(values)):
        hits_of[values[row]] += hit[row]
        if hit[row] and hits_of[values[row]] == FEWEST_HITS:
            slices[count] = values[row]
            count += 1
    ends, number_of = np.zeros(count + 1, np.int64), np.full(len(site), -1, np.int32)
    for number in range(count):
        number_of[slices[number]] = number
        ends[number + 1] = ends[number] + hits_of[slices[number]]

    days, free, hits = site.shape[1], ends.copy(), np.empty(ends[count], np.int16)
    trials, shares = np.zeros((count if within else 1, days * 24)), np.zeros((count, days))
    tried = np.zeros((len(trials), days))
    for row in range(len(values)):
        number, hour = number_of[values[row]], np.uint16(hours[row])
        hits_of[values[row]] = 0
        pool = number if within else 0
        if pool >= 0:
            trials[pool, hour] += trial[row]
            tried[pool, hour // np.uint16(24)] += trial[row]
        if number >= 0 and hit[row]:
            hits[free[number]] = hour
            free[number] += 1
            shares[number, hour // np.uint16(24)] += 1
    for number in range(count):
        _to_site_share(shares[number], tried[number * within], site[slices[number]])
    return slices[:count], ends, hits, trials, shares


@njit(cache=True, nogil=True)
def _to_site_share(hits: Floats, trials: Floats, site: Ints) -> None:
    """Replace a slice's hits by day with the share that they have in the other stores."""
    own_hits = own_trials = site_hits = site_trials = 0.0
    for day in range(len(hits)):
        own_hits, own_trials = own_hits + hits[day], own_trials + trials[day]
        site_hits, site_trials = site_hits + site[day, 0], site_trials + site[day, 1]
    own = own_hits / (own_trials + 1)
    overall = (site_hits - own_hits + own) / (site_trials - own_trials + 1)
    for day in range(len(hits)):
        theirs, others = site[day, 0] - hits[day], site[day, 1] - trials[day]
        hits[day] = (theirs + _SITE_PRIOR_VISITS * overall) / (others + _SITE_PRIOR_VISITS)
