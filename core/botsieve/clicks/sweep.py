"""Window counts in one pass: sort the clicks by origin, then slide two pointers along each.

The loops index with unsigned numbers, which spares Numba its test for negative ones.
"""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from numba import njit
from numpy.typing import NDArray

from botsieve.clicks.log import Codes, Rows

Window = tuple[int, int]
"""Microseconds before and after a click. Both ends belong to the window."""
Times = NDArray[np.int64]
Places = NDArray[np.uint32]
Values = NDArray[np.float32]

LANES = 4
"""The targets of one sweep. Being a constant, it lets the compiler unroll the loops over them."""
WIDTH = 1 + 3 * LANES
"""The values for one window: its clicks, and for each target how many of them have the row's own,
their share, and how many different ones they have."""

_NEXT, _START, _END, _NEXT_ROW = range(4)  # what the sort keeps for each origin
_ROWS_A_TURN = 128


def sweep(
    time_us: Times,
    origin: Codes,
    targets: Sequence[Codes],
    windows: Sequence[Window],
    rows: Rows,
    out: Values,
    first_column: int = 0,
) -> None:
    """Describe each of the ascending `rows` by the clicks of its origin in each window.

    `out` has a line for each row, and gets `WIDTH` values for each window from `first_column` on.
    """
    before, after = np.array(windows, dtype=np.int64).T.copy()
    first = np.searchsorted(time_us, time_us[rows[0]] - before.max())
    near = slice(first, np.searchsorted(time_us, time_us[rows[-1]] + after.max(), side="right"))
    origin, lanes, rows = origin[near], tuple(target[near] for target in targets), rows - first
    # Each value of each target has a counter. The first few count the unknown values, and start at
    # one, so that those never count as a further target.
    *offsets, size = accumulate((int(lane.max()) + 1 for lane in lanes), initial=LANES)
    counts = np.zeros((len(windows), size), np.int32)
    counts[:, :LANES] = 1

    # The large arrays are NumPy's, whose fresh memory comes in large pages and so much sooner.
    groups = np.zeros((int(origin.max()) + 1, 4), np.uint32)
    clicks, asked = _make_room(origin, rows, groups)
    times, cells = np.empty(clicks, np.int64), np.empty((clicks, LANES), np.uint32)
    wanted = np.empty((asked, 4), np.uint32)
    _sort(time_us[near], origin, lanes, np.array(offsets), rows, groups, times, cells, wanted)
    _blank(origin, rows, out, first_column, WIDTH * len(windows))
    _slide(times, cells, wanted, before, after, counts, out, first_column)


@njit(cache=True, nogil=True)
def all_clicks(time_us: Times, before: int, after: int, rows: Rows) -> Values:
    """The clicks in the window of each of the ascending `rows`, whatever their origin."""
    counts, tail, head = np.empty(len(rows), np.float32), 0, 0
    for line, row in enumerate(rows):
        while time_us[tail] < time_us[row] - before:
            tail += 1
        while head < len(time_us) and time_us[head] <= time_us[row] + after:
            head += 1
        counts[line] = head - tail
    return counts


@njit(cache=True, nogil=True)
def _make_room(origin: Codes, rows: Rows, groups: Places) -> tuple[int, int]:
    """Begin a counting sort of the clicks whose origins are among the rows', and of those rows."""
    for row in rows:
        if origin[row] >= 0:
            groups[origin[row], _NEXT_ROW] += 1
    for code in origin:
        if code >= 0:
            groups[code, _END] += 1
    clicks = asked = 0
    for code in range(len(groups)):
        among = groups[code, _NEXT_ROW]
        groups[code, _NEXT_ROW], asked = asked, asked + among
        groups[code, _NEXT] = groups[code, _START] = clicks
        clicks += groups[code, _END] * (among > 0)
        groups[code, _END] = clicks
    return clicks, asked


@njit(cache=True, nogil=True)
def _sort(
    time_us: Times,
    origin: Codes,
    targets: tuple[Codes, ...],
    offsets: Rows,
    rows: Rows,
    groups: Places,
    times: Times,
    cells: Places,
    wanted: Places,
) -> None:
    """By origin and time, fill in the clicks' `times` and counter `cells`, and the `wanted` rows:
    each one's place there, the start and end of its origin, and its line in the result."""
    line = 0
    for click in range(len(origin)):
        is_wanted, own = line < len(rows) and rows[line] == click, np.uint32(origin[click])
        if origin[click] >= 0 and groups[own, _NEXT] < groups[own, _END]:
            place = groups[own, _NEXT]
            groups[own, _NEXT] += 1
            times[place] = time_us[click]
            for lane in range(LANES):
                code = targets[lane][click]
                cells[place, lane] = code + offsets[lane] if code >= 0 else lane
            if is_wanted:
                slot = groups[own, _NEXT_ROW]
                groups[own, _NEXT_ROW] += 1
                wanted[slot, 0], wanted[slot, 3] = place, line
                wanted[slot, 1], wanted[slot, 2] = groups[own, _START], groups[own, _END]
        line += is_wanted


@njit(cache=True, nogil=True)
def _blank(origin: Codes, rows: Rows, out: Values, first_column: int, columns: int) -> None:
    for line in range(len(rows)):
        if origin[rows[line]] < 0:
            for column in range(first_column, first_column + columns):
                out[line, np.uint64(column)] = np.nan


@njit(cache=True, nogil=True, error_model="numpy")
def _slide(
    time_us: Times,
    cells: Places,
    wanted: Places,
    before: Times,
    after: Times,
    counts: Codes,
    out: Values,
    first_column: int,
) -> None:
    """A window holds the clicks from `tail` up to `head`. The windows take turns on a few rows."""
    one, windows = np.uint64(1), len(before)
    ends, distinct = np.zeros((windows, 2), np.uint64), np.zeros((windows, LANES), np.int32)
    made = np.empty((_ROWS_A_TURN, windows, WIDTH), np.float32)
    lines = made.reshape(_ROWS_A_TURN, -1)
    for first in range(0, len(wanted), _ROWS_A_TURN):
        turn = wanted[first : first + _ROWS_A_TURN]
        for window in range(windows):
            tail, head = ends[window, 0], ends[window, 1]
            for row in range(len(turn)):
                click, start, end = turn[row, 0], turn[row, 1], turn[row, 2]
                earliest, latest = time_us[click] - before[window], time_us[click] + after[window]
                while tail < start or time_us[tail] < earliest:
                    if tail < head:
                        for lane in range(LANES):
                            left = counts[window, cells[tail, lane]] - 1
                            counts[window, cells[tail, lane]] = left
                            distinct[window, lane] -= left == 0
                    tail += one
                head = max(head, tail)
                while head < end and time_us[head] <= latest:
                    for lane in range(LANES):
                        had = counts[window, cells[head, lane]]
                        counts[window, cells[head, lane]] = had + 1
                        distinct[window, lane] += had == 0
                    head += one
                made[row, window, 0] = total = np.float32(head - tail)
                for lane in range(LANES):
                    cell = cells[click, lane]
                    same = np.float32(counts[window, cell]) if cell >= LANES else np.float32(np.nan)
                    made[row, window, 1 + 3 * lane] = same
                    made[row, window, 2 + 3 * lane] = same / total
                    made[row, window, 3 + 3 * lane] = distinct[window, lane]
            ends[window, 0], ends[window, 1] = tail, head
        for row in range(len(turn)):
            line = out[turn[row, 3], first_column:]
            for column in range(windows * WIDTH):
                line[column] = lines[row, column]
