"""Measures of how alike a set of positive numbers is, whatever their scale."""

import numpy as np
from numba import njit

from botsieve.users.geometry import Floats


@njit(cache=True, nogil=True)
def quantile(ordered: Floats, share: float) -> float:
    """The value that `share` of a sorted array lies below."""
    return float(ordered[int(share * (len(ordered) - 1) + 0.5)])


@njit(cache=True, nogil=True)
def median(values: Floats) -> float:
    """The middle value, or the upper of two."""
    return quantile(np.sort(values), 0.5)


@njit(cache=True, nogil=True)
def fold(ordered: Floats, tail: float) -> float:
    """How many times larger the large values are than the small, with both tails cut off."""
    return quantile(ordered, 1 - tail) / quantile(ordered, tail)


@njit(cache=True, nogil=True)
def commonest_share(ordered: Floats, tolerance: float) -> float:
    """The largest share of a sorted array that lies within a factor of 1 + `tolerance`."""
    most, low = 0, 0
    for high in range(len(ordered)):
        while ordered[low] * (1 + tolerance) < ordered[high]:
            low += 1
        most = max(most, high - low + 1)
    return most / len(ordered)


@njit(cache=True, nogil=True)
def correlation(first: Floats, second: Floats) -> float:
    """Pearson's correlation, and zero where either side is constant."""
    scale = first.std() * second.std()
    if scale < 1e-9:
        return 0.0
    return float(((first - first.mean()) * (second - second.mean())).mean() / scale)
