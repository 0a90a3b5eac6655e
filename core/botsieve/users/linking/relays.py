"""Relays: ids that take turns request by request, or of which each starts as the last one stops.

A thread sees one step at a time. Here an id's requests count together, which shows a crawl that
is too slow, or leaps too far, for that. Ids are sorted, and each is compared with a few before it.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from botsieve.users.geometry import KM_PER_DEGREE, Floats, distance_km
from botsieve.users.linking.threads import Ints
from botsieve.users.measures.coverage import SAME_SPOT_KM

FEWEST_REQUESTS = 3
NEIGHBOURS = 16
ROUNDS = 6
"""The first requests of an id that are compared."""
LEAST_LOCKSTEP = 7.5
"""The log of how much closer two ids keep to each other's times than people do by chance."""

_AREAS_KM = (10.0, 200.0, 50_000.0)
_FARTHEST_KM = 60.0


def summarise_ids(requests: pd.DataFrame) -> pd.DataFrame:
    """By `who`, what relays need to know of ids whose `requests` are in order of time."""
    by_id = requests.groupby("who")
    earlier = by_id[["time_s", "lat", "lon"]].shift()
    step_km = distance_km(earlier["lat"], earlier["lon"], requests["lat"], requests["lon"])
    moves = requests.assign(step_km=step_km, gap_s=requests["time_s"] - earlier["time_s"])
    ids = moves.groupby("who").agg(
        requests=("time_s", "size"),
        first_s=("time_s", "first"),
        last_s=("time_s", "last"),
        lat=("lat", "first"),
        lon=("lon", "first"),
        habit=("habit", "first"),
        gap_s=("gap_s", "median"),
        step_km=("step_km", "median"),
        longest_km=("step_km", "max"),
    )
    times = np.full((len(ids), ROUNDS), np.nan)
    turn = by_id.cumcount().to_numpy()
    early = turn < ROUNDS
    times[by_id.ngroup().to_numpy()[early], turn[early]] = requests["time_s"].to_numpy()[early]
    ids[list(range(ROUNDS))] = times
    return ids[(ids["requests"] >= FEWEST_REQUESTS) & (ids["longest_km"] > 2 * SAME_SPOT_KM)]


def taking_turns(ids: pd.DataFrame) -> tuple[Ints, Ints]:
    """Pairs of ids of which one follows the other closely, round after round."""
    times, counts = ids[list(range(ROUNDS))].to_numpy(), ids["requests"].to_numpy()
    best, leader = np.full(len(ids), LEAST_LOCKSTEP), np.full(len(ids), -1)
    for earlier, later in _neighbours(ids):
        alike = np.abs(counts[earlier] - counts[later]) <= 1
        earlier, later = earlier[alike], later[alike]
        value = lockstep(times[earlier], times[later])
        better = value > best[later]
        best[later[better]], leader[later[better]] = value[better], earlier[better]
    # A stranger keeps step by chance, and so less well than the ids that either leads in truth.
    leads = np.zeros(len(ids) + 1)
    np.maximum.at(leads, leader, best)
    leader[best < np.maximum(leads[leader], leads[:-1]) - 3.5] = -1
    return _pairs(ids, leader)


def lockstep(leading_s: Floats, following_s: Floats) -> Floats:
    """For rows of times: how small the lag is beside the wait for the next round, in logs."""
    lag_s = np.abs(following_s - leading_s) + 1
    round_s = np.minimum(np.diff(leading_s), np.diff(following_s)) + 1
    # No one round counts for much, or two people who met once would be in step.
    rounds = np.minimum(np.log(2 * round_s / np.maximum(lag_s[:, 1:], lag_s[:, :-1] / 4)), 3.2)
    return np.asarray(np.nansum(np.where(rounds < 0, 3 * rounds, rounds), axis=1))


def handing_over(ids: pd.DataFrame) -> tuple[Ints, Ints]:
    """Pairs of which one starts as the other stops, with as many requests, as fast and as far."""
    return _successions(ids[ids["step_km"] > 2 * SAME_SPOT_KM], 3.0, weight_of_wait=0.6)


def resuming(ids: pd.DataFrame, team: Ints) -> tuple[Ints, Ints]:
    """The same for whole teams, after any pause, by an id of each. `team` is indexed by `who`."""
    by_team = ids.reset_index().groupby(team[ids.index])
    usual = dict.fromkeys(("requests", "gap_s", "step_km", "lat", "lon"), "median")
    teams = by_team.agg(usual | {"first_s": "min", "last_s": "max", "habit": "min", "who": "min"})
    teams = teams[(by_team.size() >= 3) & (teams["step_km"] > 2 * SAME_SPOT_KM)]
    return _successions(teams.set_index("who"), 0.8, weight_of_wait=0.02)


def _successions(ids: pd.DataFrame, most_unlike: float, weight_of_wait: float) -> tuple[Ints, Ints]:
    counts, first_s, last_s, lat, lon = (
        ids[name].to_numpy() for name in ("requests", "first_s", "last_s", "lat", "lon")
    )
    pace, stride = np.log(ids["gap_s"].to_numpy() + 1), np.log(ids["step_km"].to_numpy())
    best, leader = np.full(len(ids), most_unlike), np.full(len(ids), -1)
    for earlier, later in _neighbours(ids):
        wait_s = first_s[later] - last_s[earlier]
        usual = (pace[earlier] + pace[later]) / 2
        unlike = (
            np.abs(pace[earlier] - pace[later])
            + 1.5 * np.abs(stride[earlier] - stride[later])
            + 0.8 * np.abs(counts[earlier] - counts[later])
            + weight_of_wait * np.abs(np.log(np.abs(wait_s) + 1) - usual)
        )
        better = (wait_s >= 0) & (unlike < best[later])
        earlier, later, unlike = earlier[better], later[better], unlike[better]
        near = distance_km(lat[earlier], lon[earlier], lat[later], lon[later]) < _FARTHEST_KM
        best[later[near]], leader[later[near]] = unlike[near], earlier[near]
    # An id hands over once, to the likeliest of those that could follow it.
    order = np.argsort(best, kind="stable")
    leader[order[pd.Series(leader[order]).duplicated().to_numpy()]] = -1
    return _pairs(ids, leader)


def _neighbours(ids: pd.DataFrame) -> Iterator[tuple[Ints, Ints]]:
    """Positions of ids that start shortly after each other: nearby, far apart, or of one habit."""
    keys = [ids["habit"].to_numpy()]
    for side_km in _AREAS_KM:
        row, column = ((ids[name] + 180) * KM_PER_DEGREE // side_km for name in ("lat", "lon"))
        keys.append((row * 10_000 + column).to_numpy())
    for key in keys:
        order = np.lexsort((ids["first_s"], key))
        for lag in range(1, NEIGHBOURS + 1):
            together = key[order[:-lag]] == key[order[lag:]]
            yield order[:-lag][together], order[lag:][together]


def _pairs(ids: pd.DataFrame, leader: Ints) -> tuple[Ints, Ints]:
    who = ids.index.to_numpy()
    return who[leader[leader >= 0]], who[leader >= 0]
