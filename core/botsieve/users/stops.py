"""Where a user stayed."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from botsieve.users.compiling import compiled
from botsieve.users.geometry import Floats, hop_km

STOP_KM = 0.25
SHORTEST_STOP_S = 600.0
# Two check-ins at one café a day apart are two visits, not one stay.
LONGEST_SILENCE_S = 6 * 3600.0


def find_stops(time_s: Floats, lat: Floats, lon: Floats) -> pd.DataFrame:
    """Runs of a time-ordered, located trail that stay near their first point for a while.

    Gives the positions `first` and `last` of each run's ends, and its `duration_s`.
    """
    first = np.flatnonzero(_run_starts(time_s, lat, lon))
    last = np.append(first, len(time_s))[1:] - 1
    runs = pd.DataFrame({"first": first, "last": last, "duration_s": time_s[last] - time_s[first]})
    return runs[runs["duration_s"] >= SHORTEST_STOP_S].reset_index(drop=True)


@compiled
def _run_starts(time_s: Floats, lat: Floats, lon: Floats) -> NDArray[np.bool_]:
    starts = np.ones(len(time_s), dtype=np.bool_)
    first = 0
    for here in range(1, len(time_s)):
        left = hop_km(lat[first], lon[first], lat[here], lon[here]) > STOP_KM
        if left or time_s[here] - time_s[here - 1] > LONGEST_SILENCE_S:
            first = here
        else:
            starts[here] = False
    return starts
