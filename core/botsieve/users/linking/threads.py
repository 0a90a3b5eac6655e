"""Threads: runs of requests of which each goes on from the one before, whoever made them.

This is tracking, as a radar does it. A request is compared with the last few in the map cells
around it, so the work grows with the rows. A link's `gain` is the log of how much likelier the
request is as a thread's next step, at that thread's pace and stride, than as the area's traffic.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from botsieve.users.compiling import compiled
from botsieve.users.geometry import KM_PER_DEGREE, Floats
from botsieve.users.measures.coverage import SAME_SPOT_KM

Ints = NDArray[np.int64]

CELLS_KM = (0.6, 2.4, 9.6, 48.0)
LOOKS_BACK = 6
"""Requests in each cell."""
LONGEST_GAP_S = 3 * 3600.0
LEAST_GAIN = 10.0
"""Of a whole thread."""

_MEMORY_S = 3 * 3600.0
_STAY_ENDS_S = 300.0
_GUESSES = 3
# A thread's past counts for no more than this, or every request would rather join the longest.
_MOST_CREDIT = 14.0
_SCORE, _GAP, _STEP, _GAP_SPREAD, _STEP_SPREAD, _GAP_PEAK, _STEP_PEAK, _EAST, _NORTH = range(9)
_FIRST_LINK = -4.1
"""The log density of a pace and a stride of which nothing is known yet."""
_KEPT_HABIT = 0.7


@dataclass(frozen=True)
class Threads:
    """Each array has an entry for each request."""

    thread: Ints
    """The position of its thread's first request, or -1."""
    before: Ints
    """The position of the request that it goes on from, or -1."""
    gain: Floats


def find_threads(
    time_s: Floats,
    lat: Floats,
    lon: Floats,
    who: Ints,
    habits: Ints | None = None,
    *,
    apart: bool = False,
) -> Threads:
    """Link located requests that are in order of time. `who` numbers their users from 0.

    `habits` has a column for each thing that a crawler's ids may share; -1 is unknown. With
    `apart`, each user's requests are linked only with their own, and may come user by user.
    """
    habits = np.ascontiguousarray(np.empty((len(who), 0)) if habits is None else habits, np.int64)
    realm = who if apart else np.zeros_like(who)
    cells = [_cells(lat, lon, side_km, realm) for side_km in CELLS_KM]
    if habits.shape[1]:  # in a busy city, the last requests with the same habits are still few
        alike = pd.util.hash_pandas_object(pd.DataFrame(habits), index=False).to_numpy()
        cells.append(_cells(lat, lon, CELLS_KM[-1], pd.factorize(alike)[0]))
    offsets = np.cumsum([0, *(each.max(initial=0) + 1 for each in cells)])
    blocks = np.stack([each + at for each, at in zip(cells, offsets, strict=False)], axis=1)
    rarities = _rarities(habits)
    before, gain, first = _link(time_s, lat, lon, who, blocks, offsets[-1], habits, rarities)
    thread = _untangle(before, gain)[first]
    linked = (thread >= 0) & (before >= 0) & (thread[before] == thread)
    return Threads(thread, np.where(linked, before, -1), np.where(linked, gain, 0))


def _cells(lat: Floats, lon: Floats, side_km: float, realm: Ints) -> NDArray[np.int32]:
    """Numbers for each point's own cell, and the three others at its nearest corner."""
    north = lat * KM_PER_DEGREE / side_km
    keys = np.empty((len(lat), 4), np.int64)
    for half, row in enumerate(_own_and_next(north)):
        shrink = np.cos(np.radians((row + 0.5) * side_km / KM_PER_DEGREE))
        for side, column in enumerate(_own_and_next(lon * shrink * KM_PER_DEGREE / side_km)):
            keys[:, 2 * half + side] = (realm << 36) + (row << 18) + column
    return pd.factorize(keys.ravel())[0].astype(np.int32).reshape(keys.shape)


def _own_and_next(position: Floats) -> tuple[Ints, Ints]:
    own = np.floor(position).astype(np.int64)
    return own, own + np.where(position - own < 0.5, -1, 1)


def _rarities(habits: Ints) -> Floats:
    """What a link gains where the request before has the same habit."""
    gains = np.zeros(habits.shape)
    for column, values in enumerate(habits.T):
        codes = pd.factorize(values)[0]
        share = np.bincount(codes)[codes] / len(codes)
        gains[:, column] = np.log(_KEPT_HABIT / np.maximum(share, 0.02) + 1 - _KEPT_HABIT)
    return gains


@compiled
def _link(
    time_s: Floats,
    lat: Floats,
    lon: Floats,
    who: Ints,
    blocks: NDArray[np.int64],
    cells: int,
    habits: Ints,
    rarities: Floats,
) -> tuple[Ints, Floats, Ints]:
    """Each request's likeliest forerunner, the link's gain, and the first request of its stay.

    A request keeps a few guesses at the thread that it is on, each with a pace and a stride.
    Further pages of one spot are no steps, whichever ids fetch them.
    """
    count, scales = len(time_s), blocks.shape[1]
    before, gain = np.full(count, -1), np.zeros(count)
    guesses = np.full((count, _GUESSES, _NORTH + 1), -np.inf, np.float32)
    newest, older = np.full(cells, -1), np.full((count, scales), -1)
    traffic, claimed = np.zeros(cells), np.zeros(count)
    near = np.empty(4 * scales * LOOKS_BACK, np.int64)
    compared_with = np.full(count, -1)
    first, left_s = np.arange(count), time_s.copy()
    for here in range(count):
        shrink = np.cos(np.radians(lat[here]))
        found, density = 0, 0.5 / (4 * CELLS_KM[-1] ** 2)
        for scale in range(scales):
            for cell in blocks[here, scale]:
                there = newest[cell]
                if there >= 0 and scale < len(CELLS_KM):
                    kept = traffic[cell] * np.exp((time_s[there] - time_s[here]) / _MEMORY_S)
                    density += kept / (4 * CELLS_KM[scale] ** 2) / len(CELLS_KM)
                for _ in range(LOOKS_BACK):
                    if there < 0 or time_s[here] - left_s[there] > LONGEST_GAP_S:
                        break
                    if compared_with[there] != here:
                        compared_with[there], near[found] = here, there
                        found += 1
                    if scale == 0 and time_s[here] - left_s[there] <= _STAY_ENDS_S:
                        apart = ((lon[here] - lon[there]) * shrink) ** 2
                        apart += (lat[here] - lat[there]) ** 2
                        if apart < (SAME_SPOT_KM / KM_PER_DEGREE) ** 2:
                            first[here] = there
                    there = older[there, scale]
            if first[here] != here:
                break
        if first[here] != here:
            left_s[first[here]] = time_s[here]
            continue
        for scale in range(scales):
            cell = blocks[here, scale, 0]
            there = older[here, scale] = newest[cell]
            if there >= 0:
                traffic[cell] *= np.exp((time_s[there] - time_s[here]) / _MEMORY_S)
            newest[cell], traffic[cell] = here, traffic[cell] + 1
        by_chance = np.log(2 * np.pi * density / _MEMORY_S)
        for there in near[:found]:
            east = (lon[here] - lon[there]) * shrink * KM_PER_DEGREE
            north = (lat[here] - lat[there]) * KM_PER_DEGREE
            squared = east * east + north * north
            if squared < SAME_SPOT_KM**2:
                continue
            gap, step = np.log(time_s[here] - time_s[there] + 1), np.log(squared) / 2
            shared = -by_chance - gap - 2 * step - claimed[there]
            if who[there] != who[here]:
                for habit in range(habits.shape[1]):
                    if min(habits[here, habit], habits[there, habit]) >= 0:
                        same = habits[here, habit] == habits[there, habit]
                        shared += rarities[here, habit] if same else np.log(1 - _KEPT_HABIT)
            for guess in range(-1, _GUESSES):
                if guess < 0:
                    past, added = 0.0, shared + _FIRST_LINK
                elif guesses[there, guess, _SCORE] == -np.inf:
                    break
                else:
                    past = min(max(guesses[there, guess, _SCORE], -2.0), _MOST_CREDIT)
                    added = shared + _fit(guesses, there, guess, gap, step, east, north)
                if past + added <= guesses[here, -1, _SCORE]:
                    continue
                rank = _make_room(guesses, here, past + added)
                _adapt(guesses, here, rank, there, guess, gap, step)
                guesses[here, rank, _EAST], guesses[here, rank, _NORTH] = east, north
                if rank == 0:
                    before[here], gain[here] = there, added + claimed[there]
        # A thread does not fork: to go on from the same request, a later one must outbid this.
        if guesses[here, 0, _SCORE] > LEAST_GAIN / 2:
            claimed[before[here]] = max(claimed[before[here]], gain[here])
    return before, gain, first


@compiled
def _fit(
    guesses: NDArray[np.float32], at: int, guess: int, gap: float, step: float, x: float, y: float
) -> float:
    """The log density of a link's log gap and log step. Now and then a crawl pauses or leaps."""
    fit = 0.0
    for offset, value in ((0, gap), (1, step)):
        off = abs(value - guesses[at, guess, _GAP + offset])
        usual = guesses[at, guess, _GAP_PEAK + offset]
        fit += max(usual - off / guesses[at, guess, _GAP_SPREAD + offset], -3.2 - off / 2)
    turned = (x - guesses[at, guess, _EAST]) ** 2 + (y - guesses[at, guess, _NORTH]) ** 2
    return fit + (1.5 if turned < 0.09 * (x * x + y * y) else -0.2)


@compiled
def _make_room(guesses: NDArray[np.float32], at: int, score: float) -> int:
    """Enter a score among a request's guesses, the best first, and give its rank."""
    rank = _GUESSES - 1
    while rank and score > guesses[at, rank - 1, _SCORE]:
        for field in range(guesses.shape[2]):
            guesses[at, rank, field] = guesses[at, rank - 1, field]
        rank -= 1
    guesses[at, rank, _SCORE] = score
    return rank


@compiled
def _adapt(
    guesses: NDArray[np.float32], at: int, rank: int, past: int, guess: int, gap: float, step: float
) -> None:
    """A guess's pace and stride after one more link. One odd link moves them only a little."""
    for offset, value in ((0, gap), (1, step)):
        middle, spread = value, 0.5
        if guess >= 0:
            middle = guesses[past, guess, _GAP + offset]
            spread = guesses[past, guess, _GAP_SPREAD + offset]
            off = min(max(value - middle, -3 * spread), 3 * spread)
            middle, spread = middle + 0.3 * off, min(max(0.75 * spread + abs(off) / 4, 0.1), 1.0)
        guesses[at, rank, _GAP + offset] = middle
        guesses[at, rank, _GAP_SPREAD + offset] = spread
        guesses[at, rank, _GAP_PEAK + offset] = -np.log(2.3 * spread)


@compiled
def _untangle(before: Ints, gain: Floats) -> Ints:
    """Of the requests that go on from the same one, the thread takes that with the best future."""
    count = len(before)
    ahead, heir = np.zeros(count), np.full(count, -1)
    for here in range(count - 1, -1, -1):
        worth, there = gain[here] + min(ahead[here], _MOST_CREDIT), before[here]
        if there >= 0 and worth > ahead[there]:
            ahead[there], heir[there] = worth, here
    thread, behind, total = np.arange(count), np.zeros(count), np.zeros(count)
    for here in range(count):
        there = before[here]
        if there >= 0 and heir[there] == here and behind[there] + gain[here] > 0:
            thread[here] = thread[there]
            behind[here] = min(behind[there] + gain[here], _MOST_CREDIT)
            total[thread[here]] += gain[here]
    for here in range(count):
        if total[thread[here]] < LEAST_GAIN:
            thread[here] = -1
    return thread
