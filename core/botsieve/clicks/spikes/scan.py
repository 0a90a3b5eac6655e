"""A scan statistic: the stretches of time in which a share stands above its own norm.

A series counts hits among trials, such as strangers among a store's visits, or a store's visits
among the site's. In a window, the share to expect is the site's share on those days, moved by how
far the series stands from the site outside the window.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

from botsieve.clicks.spikes.visits import Floats, Ints

FEWEST_HITS = 12
_LONGEST_H = 32 * 24
_PRIOR_HITS = 5.0
"""How many hits of its own a series needs before its norm counts as much as the site's."""
_FALSE_ALARMS = 0.1
"""The bound on chance findings in one family of series, if every hour were a test of its own."""
_MOST_WINDOWS = 6


@dataclass(frozen=True)
class Series:
    hits: Ints
    """The hour of each hit, counted from the midnight at which the search begins."""
    trials: Floats
    """By hour, hits included."""
    site_share: Floats
    """By day."""

    def by_hour(self) -> tuple[Floats, Floats, Floats]:
        """Hits, trials, and the hits that the site's share would give."""
        hits = np.bincount(self.hits, minlength=len(self.trials)).astype(float)
        return hits, self.trials.copy(), self.trials * self.site_share.repeat(24)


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
        hits, trials, expected = (hourly.reshape(-1, 24).sum(axis=1) for hourly in series.by_hour())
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
    return float(np.log(max(tests, 1) / _FALSE_ALARMS))


def windows(
    series: Series, *, drift: float, bar: float, lift: float, step_h: int, span_h: int
) -> Iterator[Window]:
    """Yield the windows that reach the bar and `lift` times the norm, the strongest first.

    Each is taken out before the next is sought, so one attack does not hide another in its norm.
    """
    hits, trials, expected = series.by_hour()
    longest_h = max(1, min(_LONGEST_H, span_h * 3 // 4))
    for _ in range(_MOST_WINDOWS):
        start, end, normal, score = _strongest(
            hits, trials, expected, drift, lift, step_h, longest_h
        )
        if score < bar:
            return
        yield Window(start, end, int(hits[start:end].sum()), normal, score)
        hits[start:end] = trials[start:end] = expected[start:end] = 0


@njit(cache=True, nogil=True)
def _strongest(
    hits: Floats,
    trials: Floats,
    expected: Floats,
    drift: float,
    lift: float,
    step_h: int,
    longest_h: int,
) -> tuple[int, int, float, float]:
    """The best window's start, end, expected hits and score. Widths grow by a fifth at a time."""
    hours = len(hits)
    sums = np.zeros((hours + 1, 3))
    sums[1:, 0], sums[1:, 1], sums[1:, 2] = hits.cumsum(), trials.cumsum(), expected.cumsum()
    best = (0, 0, 0.0, 0.0)
    width = step_h
    while width <= longest_h:
        for start in range(0, hours, max(1, width // 12 // step_h) * step_h):
            end = min(start + width, hours)
            hit = sums[end, 0] - sums[start, 0]
            if hit < FEWEST_HITS:
                continue
            tried, due = sums[end, 1] - sums[start, 1], sums[end, 2] - sums[start, 2]
            hit_out, tried_out, due_out = sums[-1, 0] - hit, sums[-1, 1] - tried, sums[-1, 2] - due
            odds = (
                due
                / max(tried - due, 1e-9)
                * _norm(hit_out, due_out)
                / _norm(tried_out - hit_out, tried_out - due_out)
            )
            if hit <= lift * odds * (tried - hit):
                continue
            share = odds / (1 + odds)
            score = hit * np.log(hit / (tried * share))
            if tried > hit:
                score += (tried - hit) * np.log((tried - hit) / (tried * (1 - share)))
            doubt = drift**2 + 1 / (hit_out + _PRIOR_HITS)
            score /= 1 + doubt * share * (tried - hit)
            if score > best[3]:
                best = (start, end, odds * (tried - hit), score)
        width += max(1, width // 5 // step_h) * step_h
    return best


@njit(cache=True, nogil=True)
def _norm(seen: float, due: float) -> float:
    """Seen over due, drawn towards 1, but never below what was plainly seen."""
    plainly = (seen - 2 * np.sqrt(max(seen, 0.0))) / max(due, 1e-9)
    return float(max((seen + _PRIOR_HITS) / (due + _PRIOR_HITS), plainly))
