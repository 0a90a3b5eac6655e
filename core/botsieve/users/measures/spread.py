"""Measures of how alike a set of positive numbers is, whatever their scale."""

import numpy as np

from botsieve.users.compiling import compiled
from botsieve.users.geometry import Floats


@compiled
def quantile(ordered: Floats, share: float) -> float:
    """The value that `share` of a sorted array lies below."""
    return float(ordered[int(share * (len(ordered) - 1) + 0.5)])


@compiled
def median(values: Floats) -> float:
    """The middle value, or the upper of two."""
    return quantile(np.sort(values), 0.5)


@compiled
def fold(ordered: Floats, tail: float) -> float:
    """How many times larger the large values are than the small, with both tails cut off."""
    return quantile(ordered, 1 - tail) / quantile(ordered, tail)


@compiled
def commonest_share(ordered: Floats, tolerance: float) -> float:
    """The largest share of a sorted array that lies within a factor of 1 + `tolerance`."""
    most, low = 0, 0
    for high in range(len(ordered)):
        while ordered[low] * (1 + tolerance) < ordered[high]:
            low += 1
        most = max(most, high - low + 1)
    return most / len(ordered)


@compiled
def correlation(first: Floats, second: Floats) -> float:
    """Pearson's correlation, and zero where either side is constant."""
    first_mean, second_mean = first.mean(), second.mean()
    together, first_spread, second_spread = 0.0, 0.0, 0.0
    for at in range(len(first)):
        one, other = first[at] - first_mean, second[at] - second_mean
        together += one * other
        first_spread += one * one
        second_spread += other * other
    scale = np.sqrt(first_spread * second_spread)
    return float(together / scale) if scale > 1e-9 * len(first) else 0.0
