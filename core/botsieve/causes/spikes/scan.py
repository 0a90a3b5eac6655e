"""A scan statistic: the stretches of time in which a share stands above its own norm.

A series counts hits among trials, such as strangers among a store's visits. In a window, the share
to expect is the site's share on those days, moved by how far the series stands from the site
outside the window.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

from botsieve.causes.spikes.gathering import Floats, Ints

FEWEST_HITS = 12
_PRIOR_HITS = 5.0
"""How many hits of its own a series needs before its norm counts as much as the site's."""
_FALSE_ALARMS = 0.02
"""The bound on chance findings in one family of series, if every hour were a test of its own."""
_FEWEST_TESTS = 25_000
"""A small site gets no lower bar: many lenses try many windows on it too."""
_MOST_WINDOWS = 6


@dataclass(frozen=True)
class Series:
    hits: Ints
    """The hour of each hit, in order."""
    trials: Floats
    """By hour, hits included."""
    site_share: Floats
    """By day."""


@dataclass(frozen=True)
class Window:
    """From hour `start` up to, but not including, `end`."""

    start: int
    end: int
    hits: int
    expected: float
    score: float
    """The log-likelihood ratio, scaled down for the drift that ordinary series show."""


def drift(family: Sequence[Series], at_least: float) -> float:
    """How far ordinary days stray from their norm beyond chance, as a share of the norm.

    It is the least drift that leaves nine days in ten within 1.645 standard deviations, so the
    attacks in the last tenth do not widen it.
    """
    needed = [np.zeros(1)]
    for series in family[:: 1 + len(family) // 500]:
        trials = series.trials.reshape(-1, 24).sum(axis=1)
        hits = np.bincount(series.hits // 24, minlength=len(trials))
        expected = trials * series.site_share
        if (busy := expected >= 10).any():
            hits, trials, expected = hits[busy], trials[busy], expected[busy]
            expected *= max(float(np.median(hits / expected)), 0.1)
            chance = expected * np.maximum(1 - expected / trials, 0.05)
            needed.append((((hits - expected) / 1.645) ** 2 - chance) / chance**2)
    days = np.concatenate(needed)
    # A handful of days cannot tell a restless site from an attack.
    measured = float(np.quantile(days, 0.9)) if len(days) > 300 else 0.0
    return float(np.sqrt(max(measured, at_least**2)))


def bar(tests: int) -> float:
    """The score to reach when so many windows are tried (Bonferroni, on Chernoff's bound)."""
    return float(np.log(max(tests, _FEWEST_TESTS) / _FALSE_ALARMS))


def windows(
    series: Series, *, drift: float, bar: float, lift: float, step_h: int, longest_h: int
) -> Iterator[Window]:
    """Yield the windows that reach the bar and `lift` times the norm, the strongest first.

    Each is taken out before the next is sought, so one attack does not hide another in its norm.
    """
    hits, trials = series.hits, series.trials
    for _ in range(_MOST_WINDOWS):
        start, end, expected, score = _strongest(
            hits, trials, series.site_share, drift, lift, step_h, longest_h, bar / 2
        )
        if score < bar:
            return
        inside = (hits >= start) & (hits < end)
        yield Window(start, end, int(inside.sum()), expected, score)
        hits, trials = hits[~inside], trials.copy()
        trials[start:end] = 0


@njit(cache=True, nogil=True, error_model="numpy")
def _strongest(
    hits: Ints,
    trials: Floats,
    site_share: Floats,
    drift: float,
    lift: float,
    step_h: int,
    longest_h: int,
    promising: float,
) -> tuple[int, int, float, float]:
    """The best window's start, end, expected hits and score.

    A best window begins and ends at a hit, so it is enough to try runs of hits: about three for
    each hit, as their lengths grow by a fifth. A promising one then has its ends set to the hour.
    """
    sums = np.zeros((len(trials) + 1, 3))
    for hour in hits:
        sums[hour + 1, 0] += 1
    hit = tried = due = 0.0
    for hour in range(len(trials)):
        hit, tried = hit + sums[hour + 1, 0], tried + trials[hour]
        due += trials[hour] * site_share[hour // 24]
        sums[hour + 1, 0], sums[hour + 1, 1], sums[hour + 1, 2] = hit, tried, due

    best, start, end = (0, 0, 0.0, 0.0), 0, 0
    steps = hits if step_h == 1 else hits - hits % np.int16(step_h)
    run = FEWEST_HITS
    while run <= len(hits):
        for first in range(0, len(hits) - run + 1, run // 12):
            if steps[first] != start or steps[first + run - 1] + step_h != end:
                start, end = steps[first], steps[first + run - 1] + step_h
                if end - start <= longest_h:
                    best = _better(best, sums, start, end, drift, lift)
        run += run // 5
    for _ in range(2 if best[3] >= promising else 0):
        start, end = best[0], best[1]
        for moved in range(max(0, end - longest_h) // step_h * step_h, end, step_h):
            best = _better(best, sums, moved, end, drift, lift)
        start = best[0]
        for moved in range(start + step_h, min(start + longest_h, len(trials)) + 1, step_h):
            best = _better(best, sums, start, moved, drift, lift)
    return best


@njit(cache=True, nogil=True, inline="always")
def _better(
    best: tuple[int, int, float, float],
    sums: Floats,
    start: int,
    end: int,
    drift: float,
    lift: float,
) -> tuple[int, int, float, float]:
    hit = sums[end, 0] - sums[start, 0]
    tried, due = sums[end, 1] - sums[start, 1], sums[end, 2] - sums[start, 2]
    hit_out, tried_out, due_out = sums[-1, 0] - hit, sums[-1, 1] - tried, sums[-1, 2] - due
    misses_out, misses_due = tried_out - hit_out, tried_out - due_out
    # Most windows fall short even of a bound on what is expected, which takes no division.
    least = due * (hit_out + _PRIOR_HITS) * (tried - hit + 1) * misses_due
    if hit * (tried - due) * (due_out + _PRIOR_HITS) * (misses_out + _PRIOR_HITS) < lift * least:
        return best
    odds = due / max(tried - due, 1e-9) * _norm(hit_out, due_out, hit_out - 1)
    odds /= _norm(misses_out, misses_due, misses_out - 2 * np.sqrt(max(misses_out, 0.0)))
    expected = odds * (tried - hit + 1)
    if hit < FEWEST_HITS or hit <= lift * expected:
        return best
    share = odds / (1 + odds)
    score = hit * np.log(hit / (tried * share))
    if tried > hit:
        score += (tried - hit) * np.log((tried - hit) / (tried * (1 - share)))
    doubt = drift**2 + 1 / (hit_out + _PRIOR_HITS)
    score /= 1 + doubt * share * (tried - hit)
    return (start, end, expected, score) if score > best[3] else best


@njit(cache=True, nogil=True, inline="always")
def _norm(seen: float, due: float, plainly: float) -> float:
    """Seen over due, drawn towards 1, but never below what was plainly seen."""
    return float(max((seen + _PRIOR_HITS) / (due + _PRIOR_HITS), plainly / max(due, 1e-9)))
