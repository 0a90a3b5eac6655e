"""What a lens sees: each slice's hits among its store's trials, beside the other stores'."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numba import njit

from botsieve.causes.spikes.gathering import Flags, Floats, Ints
from botsieve.causes.spikes.lenses import Lens
from botsieve.causes.spikes.scan import FEWEST_HITS, Series

_SITE_PRIOR_VISITS = 200


def family_of(
    visits: pd.DataFrame, stores: dict[int, slice], lens: Lens
) -> Iterator[tuple[tuple[int, int], Series]]:
    """Each series by its store and the value of its slice."""
    hours, hit, trial = visits["hour"].to_numpy(), lens.hit(visits), lens.trial(visits)
    values = visits[lens.by].to_numpy() if lens.by else np.zeros(len(hit), np.uint16)
    site = np.zeros((int(values.max()) + 1, int(hours.max()) // 24 + 1, 2), np.int32)
    _tally(values, hours, hit, trial, site)
    if not lens.within:
        site[..., 1] = site[..., 1].sum(axis=0)
    hits_of = np.zeros(len(site), np.int64)
    for store, rows in stores.items():
        own = values[rows], hours[rows], hit[rows], trial[rows]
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
