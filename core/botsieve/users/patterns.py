"""Names for the ways in which location crawlers are known to cover a map."""

import numpy as np
import pandas as pd

from botsieve.users.features import VIEWED
from botsieve.users.measures.movement import MOVEMENT

PATTERNS = {
    "city jumps": "Appears in one city after another, faster or more often than people travel.",
    "five-point squares": "Probes scattered spots, each at five points that form a square.",
    "grid search": "Visits evenly spaced points in rows.",
    "simulated travel path": "Follows a made-up route at an even pace, and never stops or returns.",
    "city sweep": "Works its way through nearly every place of a city.",
}


def named_patterns(features: pd.DataFrame) -> "pd.Series[str]":
    """The first of `PATTERNS` that fits each row of user features, or a missing value.

    A name describes a suspect and does not accuse anybody: a train ride is an even path too.
    """
    viewed = features[[VIEWED + name for name in MOVEMENT]].set_axis(MOVEMENT, axis="columns")
    only_looks = viewed["places"] > 3 * features["places"].fillna(0)
    trail = features[list(MOVEMENT)].mask(only_looks, viewed, axis="index")
    fills_an_area = trail["filling"] >= 0.4
    fits = [
        (trail["far_jumps"] >= 2) | (trail["far_hops"] >= 4),
        trail["square_share"] >= 0.3,
        (trail["lattice_fit"] >= 0.4) & fills_an_area,
        (trail["straightness"] >= 0.45) & (trail["step_fold"] < 2) & (trail["dispersion"] < 1.5),
        (trail["stride"] < 0.9) & fills_an_area & (trail["evenness"] >= 0.6),
    ]
    names = pd.Series(np.select(fits, list(PATTERNS), ""), index=features.index, dtype="str")
    return names.where(names != "")
