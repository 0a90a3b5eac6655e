"""The fast path from clicks to visits: a sort, and a sweep through each visitor's clicks.

Visitors are first dealt into heaps that fit the processor's cache, where sorting is much faster.
"""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from enum import IntEnum
from typing import Any

import numpy as np
import pandas as pd
from numba import njit
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]
Columns = dict[str, NDArray[Any]]

THREADS = 2
"""More would gain little: parts of the search hold the interpreter's lock."""

# A click's key is its visitor, store and hour in one number, so that one sort brings together
# all that a visitor did.
_STORE_BITS, _HOUR_BITS = 16, 11
VISITOR_SHIFT = _STORE_BITS + _HOUR_BITS
KEY_HOURS, KEY_STORES = 2**_HOUR_BITS, 2**_STORE_BITS
_CLICKS_A_HEAP = 150_000


class Standing(IntEnum):
    """What the rest of the site has seen of a visitor. The first two compare stores."""

    REGULAR_COMPARING = 0
    """Clicked other stores that day, and on other days."""
    NEWCOMER_COMPARING = 1
    """Clicked other stores that day only."""
    REGULAR = 2
    """Clicked other stores on other days only."""
    KNOWN_ADDRESS = 3
    """Never clicked another store, but someone else at the address did."""
    STRANGER = 4
    """Nobody at the address ever clicked another store."""


def gather(batches: Iterable[Columns], size: int) -> Columns:
    """So many clicks to visits, by store and hour. A visit takes its first click's traits."""
    heaps = 1 + size // _CLICKS_A_HEAP
    counts: list[Ints] = []

    def dealt(batch: Columns) -> Columns:
        heap = ((batch["key"] >> 47) * heaps >> 16).astype(np.uint16)
        counts.append(np.bincount(heap, minlength=heaps))
        order = heap.argsort(kind="stable")
        return {name: column.take(order) for name, column in batch.items()}

    clicks = _joined(map(dealt, batches), size)
    ends = np.cumsum(counts).reshape(-1, heaps)
    starts = ends - counts

    def visits_of(heap: int) -> Columns:
        runs = list(map(slice, starts[:, heap], ends[:, heap]))
        return _visits({name: np.concatenate([clicks[name][r] for r in runs]) for name in clicks})

    with ThreadPoolExecutor(THREADS) as threads:
        visits = _joined(threads.map(visits_of, range(heaps)), size)
    clicks.clear()
    visits["address"] = pd.factorize(visits["address"])[0].astype(np.int32)
    _mark_strangers(visits["standing"], visits["address"], visits["store"])
    # Each heap's visits are in this order already, so a stable sort has only to merge them.
    place = visits["store"].astype(np.int32) * KEY_HOURS + visits["hour"]
    return taken(visits, place.argsort(kind="stable"))


def _joined(pieces: Iterable[Columns], most: int) -> Columns:
    """End to end, without holding the pieces."""
    whole: Columns = {}
    done = 0
    for piece in pieces:
        whole = whole or {name: np.empty(most, column.dtype) for name, column in piece.items()}
        for name, column in piece.items():
            whole[name][done : done + len(column)] = column
        done += len(column)
    return {name: column[:done] for name, column in whole.items()}


def _visits(clicks: Columns) -> Columns:
    by_key = np.argsort(clicks["key"])
    key = clicks.pop("key")[by_key]
    first, counts, varied, standing = _follow_visitors(key, clicks["product"][by_key])
    chosen = by_key[
        _settle_ties(first, key, by_key, clicks["product"], clicks["address"], clicks["agent"])
    ]
    key, minute = key[first], clicks.pop("minute")[by_key]
    visits = {
        "first_minute": np.minimum.reduceat(minute, first),
        "last_minute": np.maximum.reduceat(minute, first),
        **dict(zip(("clicks", "elsewhere", "all_clicks", "days", "sittings"), counts, strict=True)),
        "hour": (key & KEY_HOURS - 1).astype(np.int16),
        "store": (key >> _HOUR_BITS).astype(np.uint16),
        "visitor": key >> VISITOR_SHIFT,
        "varied": varied,
        "standing": standing,
    }
    order = np.lexsort((visits["hour"], visits["store"]))
    chosen = chosen[order]
    traits = {name: column.take(chosen) for name, column in clicks.items()}
    return {name: column.take(order) for name, column in visits.items()} | traits


def taken(columns: Columns, rows: Ints) -> Columns:
    """Empties `columns` as it goes, so as not to hold them twice."""
    names, rows = list(columns), rows.astype(np.intp, copy=False)
    with ThreadPoolExecutor(THREADS) as threads:
        values = threads.map(lambda name: columns.pop(name).take(rows), names)
        return dict(zip(names, values, strict=True))


@njit(cache=True, nogil=True)
def _follow_visitors(key: Ints, product: Ints) -> tuple[Ints, tuple[Ints, ...], Flags, Ints]:
    """Each visit's first click, its counts, variety and standing."""
    size = len(key)
    first = np.empty(size + 1, np.int32)
    count = 0
    for row in range(size):
        hour = key[row] % KEY_HOURS
        if row == 0 or key[row - 1] < key[row] - hour % 24:
            first[count] = row
            count += 1
    first[count] = size

    clicks, elsewhere = np.empty(count, np.int32), np.empty(count, np.int32)
    all_clicks, days = np.empty(count, np.int32), np.empty(count, np.int16)
    sittings = np.empty(count, np.int16)
    varied, standing = np.empty(count, np.bool_), np.empty(count, np.int8)
    clicks_on, visits_on = np.zeros(KEY_HOURS, np.int64), np.zeros(KEY_HOURS, np.int64)
    start = 0
    while start < count:
        end = _run_end(key, first, start, count, VISITOR_SHIFT)
        for visit in range(start, end):
            day = key[first[visit]] % KEY_HOURS // 24
            clicks_on[day] += first[visit + 1] - first[visit]
            visits_on[day] += 1
        since = start
        while since < end:
            until = _run_end(key, first, since, end, _HOUR_BITS)
            differs, pauses = False, 0
            for row in range(first[since] + 1, first[until]):
                pauses += key[row] - key[row - 1] > 1
                differs |= product[row] != product[first[since]]
            here = first[until] - first[since]
            first_day = key[first[since]] % KEY_HOURS // 24
            last_day = key[first[until - 1]] % KEY_HOURS // 24
            meanwhile = clicks_on[first_day : last_day + 1].sum() - here
            other_visits = (end - start) - (until - since)
            for visit in range(since, until):
                day = key[first[visit]] % KEY_HOURS // 24
                clicks[visit] = first[visit + 1] - first[visit]
                elsewhere[visit], all_clicks[visit] = meanwhile, here
                days[visit], sittings[visit], varied[visit] = until - since, pauses + 1, differs
                standing[visit] = _standing(other_visits, visits_on[day] - 1)
            since = until
        for visit in range(start, end):
            day = key[first[visit]] % KEY_HOURS // 24
            clicks_on[day] = visits_on[day] = 0
        start = end
    return first[:count], (clicks, elsewhere, all_clicks, days, sittings), varied, standing


@njit(cache=True, nogil=True)
def _settle_ties(
    first: Ints, key: Ints, by_key: Ints, product: Ints, address: Ints, agent: Ints
) -> Ints:
    """Choose among the clicks of a visit's first hour, whatever order they were read in."""
    chosen = first.copy()
    for visit, start in enumerate(first):
        for row in range(start + 1, len(key)):
            if key[row] != key[start]:
                break
            new, old = by_key[row], by_key[chosen[visit]]
            if (product[new], address[new], agent[new]) < (product[old], address[old], agent[old]):
                chosen[visit] = row
    return chosen


@njit(cache=True, nogil=True, inline="always")
def _run_end(key: Ints, first: Ints, start: int, limit: int, shift: int) -> int:
    end = start + 1
    while end < limit and key[first[end]] >> shift == key[first[start]] >> shift:
        end += 1
    return end


@njit(cache=True, nogil=True, inline="always")
def _standing(elsewhere: int, elsewhere_that_day: int) -> int:
    if elsewhere_that_day == 0:
        return Standing.REGULAR.value if elsewhere else Standing.KNOWN_ADDRESS.value
    if elsewhere > elsewhere_that_day:
        return Standing.REGULAR_COMPARING.value
    return Standing.NEWCOMER_COMPARING.value


@njit(cache=True, nogil=True)
def _mark_strangers(standing: Ints, address: Ints, store: Ints) -> None:
    unseen, several = -1, -2
    only_store = np.full(address.max() + 1, unseen, np.int32)
    for row in range(len(store)):
        known = only_store[address[row]]
        only_store[address[row]] = (
            store[row] if known in (unseen, np.int64(store[row])) else several
        )
    for row in range(len(store)):
        if standing[row] == Standing.KNOWN_ADDRESS.value and only_store[address[row]] != several:
            standing[row] = Standing.STRANGER.value
