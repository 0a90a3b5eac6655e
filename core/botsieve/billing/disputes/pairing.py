"""Pair two sorted lists of instants, one to one."""

from typing import Any

import numpy as np
import numpy.typing as npt

from botsieve.errors import BotsieveError

Integers = npt.NDArray[np.integer[Any]]

_MOST_CANDIDATES = 20_000_000


def within_reach(ours: Integers, theirs: Integers, tolerance: int) -> tuple[Integers, Integers]:
    """For each of theirs: the first of ours that is near enough, and the one after the last."""
    return ours.searchsorted(theirs - tolerance), ours.searchsorted(theirs + tolerance, "right")


def pairs(ours: Integers, theirs: Integers, tolerance: int) -> tuple[Integers, Integers]:
    """The places in each list of as many pairs as can be made, with the least sum of gaps.

    Pairing the nearest first would leave some out, and pairing in order would take the wrong click
    of a double click. Some best choice has no two pairs that cross, so one sweep finds it.
    """
    starts, ends = within_reach(ours, theirs, tolerance)
    if (ends - starts).sum() > _MOST_CANDIDATES:
        raise BotsieveError(
            "Each row of the list is near too many clicks to tell which is its own. Narrow the "
            "tolerance, or ask the store for click ids or addresses.",
            option="tolerance",
        )
    times, worth = ours.tolist(), tolerance * len(theirs) + 1  # a pair outweighs all gaps
    # For the first so many of ours: the best value yet, and its pairs as a linked list.
    best: list[tuple[int, Any]] = [(0, None)]
    rows = np.c_[np.arange(len(theirs)), theirs, starts, ends]
    for row, time, start, end in rows[ends > starts].tolist():
        best += best[-1:] * (end + 1 - len(best))
        without_row = best[start]
        for click in range(start, end):
            value = without_row[0] + worth - abs(times[click] - time)
            chain, without_row = without_row[1], best[click + 1]
            rival = without_row if without_row[0] >= best[click][0] else best[click]
            best[click + 1] = (value, (click, row, chain)) if value > rival[0] else rival
    found, chain = [], best[-1][1]
    while chain:
        click, row, chain = chain
        found.append((click, row))
    places = np.array(found[::-1], np.int64).reshape(-1, 2)
    return places[:, 0], places[:, 1]
