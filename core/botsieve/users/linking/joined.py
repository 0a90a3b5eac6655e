"""The joined trail of some ids: whether it is one crawl, who is not part of it, and why so.

A joined trail is a frame of located requests in order of time, with `who`, `time_s`, `lat`, `lon`,
`looks` (the position is that of a place looked at) and a number for each of `HABITS`, or -1.
"""

import numpy as np
import pandas as pd

from botsieve.users.geometry import Floats, distance_km
from botsieve.users.linking.figures import EXACT_SIGNS, SIGNS, measure_parts, signs_shown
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
    shown, whole = signs_shown(measures).iloc[0], measures.iloc[0]
    if not (shown["roams"] or shown["squares"]):
        return []
    own_km, own_kmh = _own_moves(joined)
    signs = [
        sign for sign in (EXACT_SIGNS if joined["looks"].mean() > 0.5 else SIGNS) if shown[sign]
    ]
    # Couriers far apart leap too, when their requests are joined, but none does so alone.
    signs = [sign for sign in signs if sign != "leaps" or own_kmh > _FASTEST_CAR_KMH]
    sentences = [f"Together the requests {SIGNS[sign]}." for sign in signs[:1]]
    step_km, in_order = whole["step_km"], keeping_turn(joined).mean()
    scattered = step_km > PLACE_KM and own_km > 0.7 * step_km and whole["evenness"] >= 0.7
    if in_order >= 0.75 and (signs or (scattered and _on_one_clock(joined))):
        sentences.append(f"The ids take turns, in the same order {in_order:.0%} of the time.")
    return sentences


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
    turns = _turns(joined)
    usual = turns[turns["who"] != turns["after"]].groupby(["who", "after"]).size()
    repeats = usual.groupby("who").max().sub(1) / (turns.groupby("who").size() - 1).clip(lower=1)
    return repeats.fillna(0)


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
    in_order = keeping_turn(joined).reindex(traits.index, fill_value=0)
    odd |= (in_order < 0.5) & bool(in_order.median() >= 0.75)
    for _, habit in by_id[list(HABITS)].first().items():
        usual = habit == habit.mode()[0]
        odd |= ~usual & (usual.mean() >= 0.9)
    return traits.index[odd]


def stride_km(joined: pd.DataFrame) -> float:
    """The length of a usual move."""
    steps_km = _steps_km(joined)
    return float(np.median(np.r_[SAME_SPOT_KM, steps_km[steps_km > SAME_SPOT_KM]]))


def _turns(joined: pd.DataFrame) -> pd.DataFrame:
    who, gap_s = joined["who"].to_numpy(), np.diff(joined["time_s"])
    return pd.DataFrame({"who": who[1:], "after": who[:-1], "gap": np.log(gap_s + 1)})


def _on_one_clock(joined: pd.DataFrame) -> bool:
    """Phones with a timer each also take turns, but each always as long after the one before."""
    turns = _turns(joined)
    pauses = turns.groupby(["who", "after"])["gap"]
    again = (turns["gap"] - pauses.shift()).abs().mean()
    return bool(again >= 0.7 * turns["gap"].diff().abs().mean())


def _own_moves(joined: pd.DataFrame) -> tuple[float, float]:
    """How far an id usually moves from one request of its own to the next, and at what km/h."""
    before = joined.groupby("who")[["time_s", "lat", "lon"]].shift()
    km = pd.Series(distance_km(before["lat"], before["lon"], joined["lat"], joined["lon"]))
    hours = (joined["time_s"] - before["time_s"] + 1).to_numpy() / 3600
    return km.median(), (km / hours).median()


def _steps_km(joined: pd.DataFrame) -> Floats:
    lat, lon = joined["lat"].to_numpy(), joined["lon"].to_numpy()
    return distance_km(lat[:-1], lon[:-1], lat[1:], lon[1:])
