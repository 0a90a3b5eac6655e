"""The joined trail of some ids: whether it is one crawl, who is not part of it, and why so.

A joined trail is a frame of located requests in order of time, with `who`, `time_s`, `lat`, `lon`,
`looks` (the position is that of a place looked at) and a number for each of `HABITS`, or -1.
"""

import numpy as np
import pandas as pd

from botsieve.users.geometry import Floats, distance_km
from botsieve.users.linking.figures import EXACT_SIGNS, SIGNS, measure_parts, signs_shown
from botsieve.users.linking.threads import Ints
from botsieve.users.measures.coverage import SAME_SPOT_KM
from botsieve.users.measures.movement import PLACE_KM

HABITS = {
    "network": "come from one network",
    "browser": "name the same browser",
    "parameters": "send the same URL parameters",
}

_FASTEST_CAR_KMH = 175.0


def ties(joined: pd.DataFrame) -> list[str]:
    """In sentences, what shows these requests to be one program's. None, for a crowd."""
    time_s, lat, lon = (np.array(joined[name], float) for name in ("time_s", "lat", "lon"))
    measures = measure_parts(np.array([0, len(joined)]), time_s, lat, lon)
    shown = {name: each[0] for name, each in signs_shown(measures).items()}
    if not (shown["roams"] or shown["squares"]):
        return []
    # A party is all at each spot together. A crawler's ids share the spots out.
    if len(joined) / measures["moves"][0] > max(6, joined["who"].nunique() / 2):
        return []
    telling = EXACT_SIGNS if joined["looks"].mean() > 0.5 else SIGNS
    own_km, own_kmh = _own_moves(joined["who"].to_numpy(), time_s, lat, lon)
    # Couriers far apart leap too, when their requests are joined, but none does so alone.
    shown["leaps"] &= own_kmh > _FASTEST_CAR_KMH
    signs = [f"Together the requests {SIGNS[sign]}." for sign in telling if shown[sign]][:1]
    step_km, evenness = measures["step_km"][0], measures["evenness"][0]
    scattered = step_km > PLACE_KM and own_km > 0.7 * step_km and evenness >= 0.7
    in_order = keeping_turn(joined).mean() if signs or scattered else 0
    if in_order >= 0.75 and (signs or _on_one_clock(joined)):
        return [*signs, f"The ids take turns, in the same order {in_order:.0%} of the time."]
    return signs


def shared_habits(joined: pd.DataFrame) -> list[str]:
    """In sentences, what nine ids in ten have in common."""
    habits, sentences = joined.groupby("who")[list(HABITS)].first(), []
    for name, words in HABITS.items():
        alike = int(habits.loc[habits[name] >= 0, name].value_counts().head(1).sum())
        if alike >= 0.9 * len(habits):
            sentences.append(f"{alike:,} of the {len(habits):,} ids {words}.")
    return sentences


def keeping_turn(joined: pd.DataFrame) -> "pd.Series[float]":
    """By id: how often it follows the other id that it most often follows, after the first time."""
    ids, who = np.unique(joined["who"], return_inverse=True)
    pairs, times = np.unique(
        (who[1:] * len(ids) + who[:-1])[who[1:] != who[:-1]], return_counts=True
    )
    repeats = np.zeros(len(ids))
    np.maximum.at(repeats, pairs // len(ids), times - 1)
    turns = np.bincount(who[1:], minlength=len(ids))
    return pd.Series(repeats / (turns - 1).clip(min=1), ids)


def passers_by(joined: pd.DataFrame) -> pd.Index:
    """Ids that are unlike the others: in their share of the work, their steps or their habits."""
    who, step_km, by_id = joined["who"].to_numpy(), _steps_km(joined), joined.groupby("who")
    handover = (who[:-1] != who[1:]) & (step_km > SAME_SPOT_KM)
    both = np.r_[who[:-1][handover], who[1:][handover]]
    traits = pd.DataFrame(
        {
            "share": np.sqrt(by_id.size()),
            "step": pd.Series(np.tile(np.log(step_km[handover]), 2)).groupby(both).min(),
            "span": np.log(by_id["time_s"].max() - by_id["time_s"].min() + 1),
        }
    )
    off = (traits - traits.median()).abs()
    unusual = off > 3 * off.quantile(0.75) + [0.3, 0.5, 0.7]
    unusual["step"] &= traits["step"] > traits["step"].median()
    odd = unusual.any(axis="columns")
    odd |= by_id.size() < min(2, by_id.size().median())
    in_order = keeping_turn(joined)
    odd |= (in_order < 0.5) & bool(in_order.median() >= 0.75)
    for _, habit in by_id[list(HABITS)].first().items():
        usual = habit == habit.mode()[0]
        odd |= ~usual & (usual.mean() >= 0.9)
    return traits.index[odd]


def stride_km(joined: pd.DataFrame) -> float:
    """The length of a usual move."""
    steps_km = _steps_km(joined)
    return float(np.median(np.r_[SAME_SPOT_KM, steps_km[steps_km > SAME_SPOT_KM]]))


def _on_one_clock(joined: pd.DataFrame) -> bool:
    """Phones with a timer each also take turns, but each always as long after the one before."""
    who, gaps = joined["who"].to_numpy(), pd.Series(np.log(np.diff(joined["time_s"]) + 1))
    again = gaps.groupby([who[1:], who[:-1]]).diff().abs().mean()
    return bool(again >= 0.7 * gaps.diff().abs().mean())


def _own_moves(who: Ints, time_s: Floats, lat: Floats, lon: Floats) -> tuple[float, float]:
    """How far an id usually moves from one request of its own to the next, and at what km/h."""
    order = np.argsort(who, kind="stable")
    own = who[order[:-1]] == who[order[1:]]
    if not own.any():
        return 0, 0
    start, end = order[:-1][own], order[1:][own]
    km = distance_km(lat[start], lon[start], lat[end], lon[end])
    return float(np.median(km)), float(np.median(3600 * km / (time_s[end] - time_s[start] + 1)))


def _steps_km(joined: pd.DataFrame) -> Floats:
    lat, lon = joined["lat"].to_numpy(), joined["lon"].to_numpy()
    return distance_km(lat[:-1], lon[:-1], lat[1:], lon[1:])
