"""Window counts in one pass: sort the clicks by origin, then slide two pointers along each."""

from collections.abc import Sequence

import numpy as np
from numba import njit
from numpy.typing import NDArray

from botsieve.clicks.log import Codes, Rows

Window = tuple[int, int]
"""Microseconds before and after a click. Both ends belong to the window."""


def sweep(
    time_us: NDArray[np.int64],
    origin: Codes,
    targets: Sequence[Codes],
    windows: Sequence[Window],
    rows: Rows,
    out: NDArray[np.float32],
) -> None:
    """Describe each of the ascending `rows` by the clicks of its origin in each window.

    `out` gets a line for each row. For each window it holds the number of clicks, and then for
    each target: how many have the row's target, their share, and how many targets they have.
    """
    before, after = np.array(windows, dtype=np.int64).T.copy()
    first = np.searchsorted(time_us, time_us[rows[0]] - before.max())
    last = np.searchsorted(time_us, time_us[rows[-1]] + after.max(), side="right")
    order, line = _by_origin(origin[first:last], rows - first)
    order += first
    out[origin[rows] < 0] = np.nan
    cells, size = _counter_cells([target[order] for target in targets])
    counts = np.zeros((size, len(windows)), np.int32)
    _slide(time_us[order], origin[order], cells, line, before, after, counts, out)


@njit(cache=True, nogil=True)
def _by_origin(origin: Codes, rows: Rows) -> tuple[Rows, Rows]:
    """The clicks of the origins that `rows` have, by origin and then time: a counting sort.

    Gives their positions, and for each its place among `rows`, or -1.
    """
    group = np.full(origin.max() + 2, -1, np.int32)  # the last slot answers for the unknown, -1
    groups = 0
    for row in rows:
        if origin[row] >= 0 and group[origin[row]] < 0:
            group[origin[row]] = groups
            groups += 1
    next_free = np.zeros(groups + 1, np.int64)
    for code in origin:
        if group[code] >= 0:
            next_free[group[code] + 1] += 1
    next_free = next_free.cumsum()
    order, line = np.empty(next_free[-1], np.int64), np.full(next_free[-1], -1, np.int64)
    passed = 0
    for position, code in enumerate(origin):
        wanted = passed < len(rows) and rows[passed] == position
        if group[code] >= 0:
            slot = next_free[group[code]]
            next_free[group[code]] += 1
            order[slot] = position
            if wanted:
                line[slot] = passed
        passed += wanted
    return order, line


def _counter_cells(targets: Sequence[Codes]) -> tuple[Codes, int]:
    """Give every value of every target a cell of its own in one table of counters."""
    cells, size = np.empty((len(targets[0]), len(targets)), np.int32), 0
    for column, codes in enumerate(targets):
        cells[:, column] = np.where(codes < 0, -1, codes + size)
        size += int(codes.max(initial=-1)) + 1
    return cells, size


@njit(cache=True, nogil=True, error_model="numpy")
def _slide(
    time_us: NDArray[np.int64],
    origin: Codes,
    cells: Codes,
    line: Rows,
    before: NDArray[np.int64],
    after: NDArray[np.int64],
    counts: Codes,
    out: NDArray[np.float32],
) -> None:
    """Each window holds the clicks from `tail` up to `head`; `counts` tallies their targets."""
    clicks, targets = cells.shape
    tails, heads = np.zeros(len(before), np.int64), np.zeros(len(before), np.int64)
    distinct = np.zeros((len(before), targets), np.int32)
    for click in range(clicks):
        if line[click] < 0:
            continue
        own, column = origin[click], 0
        for window in range(len(before)):
            tail, head = tails[window], heads[window]
            earliest, latest = time_us[click] - before[window], time_us[click] + after[window]
            while origin[tail] != own or time_us[tail] < earliest:
                if tail < head:
                    for target in range(targets):
                        cell = cells[tail, target]
                        if cell >= 0:
                            counts[cell, window] -= 1
                            distinct[window, target] -= counts[cell, window] == 0
                tail += 1
            head = max(head, tail)
            while head < clicks and origin[head] == own and time_us[head] <= latest:
                for target in range(targets):
                    cell = cells[head, target]
                    if cell >= 0:
                        distinct[window, target] += counts[cell, window] == 0
                        counts[cell, window] += 1
                head += 1
            tails[window], heads[window] = tail, head

            total = np.float32(head - tail)
            out[line[click], column] = total
            for target in range(targets):
                cell = cells[click, target]
                same = np.float32(counts[cell, window] if cell >= 0 else np.nan)
                out[line[click], column + 1] = same
                out[line[click], column + 2] = same / total
                out[line[click], column + 3] = distinct[window, target]
                column += 3
            column += 1
