"""Stretches: the parts of a user's week that are worth a score of their own."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from botsieve.users.geometry import Flags, Floats, distance_km
from botsieve.users.linking.figures import EXACT_SIGNS, FEWEST_MOVES, measure_parts, signs_shown
from botsieve.users.linking.threads import Ints, find_threads
from botsieve.users.measures.coverage import SAME_SPOT_KM
from botsieve.users.measures.rhythm import SITTING_ENDS_S

OUTING_ENDS_S = 3 * 3600.0
UNSIGNED_ALLOWANCE = 3.0
"""In log-odds, without an exact sign: a courier's shift looks that much odder than the week."""

_FEWEST_MOVES_UNSIGNED = 25
_ELSEWHERE_SHARE = 0.1
_FEWEST_ELSEWHERE = 3


@dataclass(frozen=True, eq=False)
class Stretch:
    rows: Ints
    """Positions among the requests that it was found in, in order of time."""
    allowance: float
    """The log-odds to take off its score, since it was picked from many."""
    first_s: float
    last_s: float

    def overlaps(self, other: "Stretch") -> bool:
        return self.first_s <= other.last_s and other.first_s <= self.last_s


def batch_stretches(batch: pa.Table) -> list[Stretch]:
    """In one of `user_batches`: of where its users are, and of the places that they look at."""
    who = pd.factorize(batch["user_id"].to_pandas(), sort=True)[0].astype(np.int64)
    time_s, found = batch["time_s"].to_numpy(), []
    for track in ("", "place_"):
        lat, lon = (batch[track + name].to_numpy() for name in ("lat", "lon"))
        rows = np.flatnonzero(np.isfinite(lat + lon))
        rows = rows[(np.bincount(who[rows]) > FEWEST_MOVES)[who[rows]]]
        if len(rows):
            rows = rows[np.lexsort((lon[rows], lat[rows], time_s[rows], who[rows]))]
            columns = (each[rows] for each in (who, time_s, lat, lon))
            stretches = find_stretches(*columns, exact_only=bool(track))
            found += [replace(each, rows=rows[each.rows]) for each in stretches]
    return found


def find_stretches(
    who: Ints, time_s: Floats, lat: Floats, lon: Floats, *, exact_only: bool = False
) -> list[Stretch]:
    """From located requests in order of user and time. `who` numbers the users from 0.

    A user's stretches may overlap, and none is their whole week. They do not depend on others'.
    """
    moved = np.r_[False, distance_km(lat[:-1], lon[:-1], lat[1:], lon[1:]) > SAME_SPOT_KM]
    moved &= np.diff(who, prepend=-1) == 0
    busy = np.flatnonzero((np.bincount(who, moved) >= FEWEST_MOVES)[who])
    if not len(busy):
        return []
    who, time_s, lat, lon, moved = who[busy], time_s[busy], lat[busy], lon[busy], moved[busy]
    gap_s = np.where(np.diff(who, prepend=-1) == 0, np.diff(time_s, prepend=0), np.inf)
    sittings = list(_parts(np.cumsum(gap_s > SITTING_ENDS_S), moved))
    tries = np.bincount(who[[rows[0] for rows in sittings]], minlength=who[-1] + 1).clip(min=1)
    thread = find_threads(time_s, lat, lon, who, apart=True).thread
    second = np.full(len(who), -1)
    for rows in _parts(thread, moved, fewest=4):
        second[rows] = thread[rows] if _also_elsewhere(rows, lat, lon) else -1
    cuts = [
        *sittings,
        *_parts(np.cumsum(gap_s > OUTING_ENDS_S), moved),
        *_parts(np.where(_on_the_beat(who, gap_s), who, -1), moved),
        *_parts(second, moved),
    ]
    # Long leaps break a thread. Its pieces are put together again, but then need an exact sign.
    pieced = {_key(rows): rows for rows in _parts(np.where(second >= 0, who, -1), moved)}
    plain, whole = {_key(rows): rows for rows in cuts}, np.bincount(who)
    parts = [rows for rows in (pieced | plain).values() if len(rows) < whole[who[rows[0]]]]
    if not parts:
        return []
    every = np.concatenate(parts)
    bounds = np.cumsum([0, *map(len, parts)])
    measures = measure_parts(bounds, time_s[every], lat[every], lon[every])
    shown = signs_shown(measures)
    exact = np.any([shown[sign] for sign in EXACT_SIGNS], axis=0)
    roams = shown["roams"] & (measures["moves"] >= _FEWEST_MOVES_UNSIGNED)
    allowances = np.log(tries[who[every[bounds[:-1]]]]) + UNSIGNED_ALLOWANCE * ~exact
    kept = exact if exact_only else exact | (roams & [_key(rows) in plain for rows in parts])
    return [
        Stretch(busy[parts[at]], float(allowances[at]), *time_s[parts[at][[0, -1]]])
        for at in np.flatnonzero(kept)
    ]


def _key(rows: Ints) -> tuple[int, int, int]:
    return rows[0], rows[-1], len(rows)


def _parts(labels: Ints, moved: Flags, fewest: int = FEWEST_MOVES) -> Iterator[Ints]:
    """The positions of each label but -1 that has enough moves."""
    rows = np.flatnonzero((labels >= 0) & (np.bincount(labels + 1, moved) >= fewest)[labels + 1])
    for positions in pd.Series(rows).groupby(labels[rows]).indices.values():
        yield rows[positions]


def _on_the_beat(who: Ints, gap_s: Floats) -> Flags:
    """The requests that come their user's commonest gap before or after another.

    These are a slow crawl's, or those of one in many short runs, without the owner's between them.
    """
    gaps = pd.DataFrame({"who": who, "gap": np.log(np.where(gap_s < np.inf, gap_s + 1, np.nan))})
    gaps["band"] = np.round(2 * gaps["gap"])
    commonest = gaps.groupby(["who", "band"])["gap"].agg(["size", "median"])
    beat = commonest.sort_values("size", kind="stable").groupby("who")["median"].last()
    after = np.abs(gaps["gap"].to_numpy() - beat[who].to_numpy()) < 0.3
    return np.asarray(after | np.r_[after[1:], False])


def _also_elsewhere(thread: Ints, lat: Floats, lon: Floats) -> bool:
    """Whether the account is also in use far from a thread while that runs.

    If not, the thread is only a journey with its stops left out, and its sitting says more.
    """
    span = thread[-1] - thread[0] + 1
    if span - len(thread) < min(_ELSEWHERE_SHARE * span, _FEWEST_ELSEWHERE):
        return False
    others = np.setdiff1d(np.arange(thread[0], thread[-1]), thread, assume_unique=True)
    place = np.searchsorted(thread, others)
    before, after = thread[place - 1], thread[place]

    def apart_km(one: Ints, other: Ints) -> Floats:
        return distance_km(lat[one], lon[one], lat[other], lon[other])

    off_km = np.minimum(apart_km(others, before), apart_km(others, after))
    far = off_km > 0.5 + apart_km(before, after)
    if far.sum() >= _ELSEWHERE_SHARE * span:
        return True
    # A few will do if they lie together, as the owner's do and stray fixes do not.
    together = apart_km(others[far][:-1], others[far][1:]) < off_km[far][1:] / 4
    return bool(far.sum() >= max(_FEWEST_ELSEWHERE, len(others) / 2) and together.mean() > 0.7)
