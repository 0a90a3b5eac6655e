"""Weighted and heavy-tailed random draws."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]


class Lottery:
    """Draws positions in proportion to their weights, at logarithmic cost a draw."""

    def __init__(self, weights: NDArray[Any]) -> None:
        self._edges = np.concatenate([[0.0], np.cumsum(weights, dtype=np.float64)])

    def draw(self, rng: Generator, count: int) -> Ints:
        """Draw `count` positions, with replacement."""
        tickets = rng.random(count) * self._edges[-1]
        return np.asarray(np.searchsorted(self._edges, tickets, side="right") - 1)

    def one(self, rng: Generator) -> int:
        """Draw a single position."""
        return int(self.draw(rng, 1)[0])

    def beside(self, rng: Generator, positions: Ints, groups: Ints) -> Ints:
        """For each position, draw one from the same group. `groups` must be sorted."""
        first = np.searchsorted(groups, groups[positions], side="left")
        end = np.searchsorted(groups, groups[positions], side="right")
        tickets = rng.uniform(self._edges[first], self._edges[end])
        return np.minimum(np.searchsorted(self._edges, tickets, side="right"), end) - 1


def zipf(count: int, exponent: float = 1.0, head: float = 1.0) -> Floats:
    """Return shares that fall with rank. A larger `head` flattens the first few."""
    weights = (np.arange(count) + head) ** -exponent
    return np.asarray(weights / weights.sum())


def log_uniform(rng: Generator, low: float, high: float) -> float:
    """Draw a number that is as likely to be in any order of magnitude of the range."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def runs(lengths: Ints) -> tuple[Ints, Ints]:
    """Lay runs end to end, and return each item's run and its place in that run."""
    run = np.repeat(np.arange(len(lengths)), lengths)
    return run, np.arange(len(run)) - (np.cumsum(lengths) - lengths)[run]


def elapsed(gaps_s: Floats, place: Ints) -> Floats:
    """Return the seconds since each item's run began, given the gap before each item."""
    total_s = np.cumsum(gaps_s)
    return np.asarray(total_s - total_s[np.arange(len(place)) - place])
