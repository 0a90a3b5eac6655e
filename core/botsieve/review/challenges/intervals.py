"""Shares with 95% intervals, where whole cells of users were drawn together."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

_TAIL = 0.025


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.value:{spec}} ({self.low:{spec}} to {self.high:{spec}})"

    def __mul__(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, self.low * factor, self.high * factor)

    def __sub__(self, other: "Estimate") -> "Estimate":
        """Of independent estimates, by Newcombe's method, which keeps their skew."""
        value = self.value - other.value
        below = math.hypot(self.value - self.low, other.high - other.value)
        above = math.hypot(self.high - self.value, other.value - other.low)
        return Estimate(value, value - below, value + above)


def share(found: ArrayLike, among: ArrayLike) -> Estimate | None:
    """From the counts in each cell. None where there is nobody to count among.

    Users of one cell are alike, so they tell less than as many strangers would. This is Korn and
    Graubard's interval: the exact binomial one, for the number of strangers that they are worth.
    """
    from scipy.stats import beta, t  # slow to load, and wanted on one page

    hits, sizes = np.asarray(found, dtype=float), np.asarray(among, dtype=float)
    users, cells = sizes.sum(), np.count_nonzero(sizes)
    if not users:
        return None
    value = float(hits.sum() / users)
    if cells < 2:
        return Estimate(value, 0, 1)
    variance = cells / (cells - 1) * ((hits - value * sizes) ** 2).sum() / users**2
    worth = min(users, value * (1 - value) / variance) if variance else users
    worth *= (t.ppf(_TAIL, users - 1) / t.ppf(_TAIL, cells - 1)) ** 2
    yes, no = value * worth, (1 - value) * worth
    low = beta.ppf(_TAIL, yes, no + 1) if yes else 0
    high = beta.ppf(1 - _TAIL, yes + 1, no) if no else 1
    return Estimate(value, float(low), float(high))
