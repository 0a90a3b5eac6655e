"""Which of many sources lead to fewer orders than chance and honest differences can explain.

Sources differ: a price guide's readers buy more than a game's players. So a source's true rate is
taken as drawn from a gamma distribution around the usual one, which makes its orders negative
binomial. The spread is fitted to the other sources.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.stats import nbinom

Floats = NDArray[np.float64]

# The gamma's shape. At 6, rates differ by 41% of their mean; no site is taken to be more even.
_SHAPES = np.geomspace(0.1, 6, 25)
_MEANS = np.geomspace(1 / 4, 4, 17)
_FALSE_ALARMS = 0.05
"""The chance that a month flags any honest source, shared out among all that are tested."""
_MOST_SUSPECTS = 0.2
"""This share of the sources may be left out of the fit, or two bad ones would excuse each other."""


def far_too_few(orders: Floats, expected: Floats, share: float, tested: int) -> NDArray[np.bool_]:
    """The sources with at most this share of their orders, and no excuse among so many tested."""
    suspect = orders <= share * expected
    if not suspect.any():
        return suspect
    worst_first = np.argsort(_at_most(orders, expected, _SHAPES[-1]), kind="stable")
    left_out = worst_first[suspect[worst_first]][: int(np.ceil(_MOST_SUSPECTS * len(orders)))]
    shape, mean = _spread(np.delete(orders, left_out), np.delete(expected, left_out))
    return suspect & (_at_most(orders, min(mean, 1) * expected, shape) * tested <= _FALSE_ALARMS)


def _at_most(orders: Floats, mean: Floats, shape: float) -> Floats:
    return nbinom.cdf(orders, shape, shape / (shape + mean))


def _spread(orders: Floats, expected: Floats) -> tuple[float, float]:
    """The likeliest shape and mean."""
    if not len(orders):
        return _SHAPES[-1], 1
    means = _MEANS[:, None] * expected
    fits = [nbinom.logpmf(orders, shape, shape / (shape + means)).sum(axis=1) for shape in _SHAPES]
    shape, mean = np.unravel_index(np.argmax(fits), (len(_SHAPES), len(_MEANS)))
    return _SHAPES[shape], _MEANS[mean]
