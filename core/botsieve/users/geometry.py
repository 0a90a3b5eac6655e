"""Distances on the globe, and the hops in a trail that no traveller could make."""

from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from botsieve.users.compiling import compiled

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

EARTH_RADIUS_KM = 6371.0088
KM_PER_DEGREE = EARTH_RADIUS_KM * np.pi / 180
# An airliner with a strong tail wind.
TOP_SPEED_KMH = 1250.0
# A phone that places itself by a mast can be this far out.
FIX_ERROR_KM = 2.0
LONGEST_STRAY_RUN = 3
# Beyond this share, leaving and coming back is how the user moves and not a faulty receiver.
MOST_STRAY_SHARE = 0.2


def distance_km(lat1: ArrayLike, lon1: ArrayLike, lat2: ArrayLike, lon2: ArrayLike) -> Floats:
    """Great-circle distance between points given in degrees; NaN where one is missing."""
    degrees = (np.asarray(value, dtype=np.float64) for value in (lat1, lon1, lat2, lon2))
    distance: Floats = cast(Any, hop_km).py_func(*degrees)
    return distance


def impossible_jumps(time_s: ArrayLike, lat: ArrayLike, lon: ArrayLike) -> Flags:
    """Mark each point of a time-ordered trail that could not be reached from the one before.

    Flights, stray fixes that return to the trail, and hops that only look instant because
    times are rounded to the minute, hour or day are not jumps. Points without coordinates
    are passed over.
    """
    times, lats, lons = (np.asarray(value, dtype=np.float64) for value in (time_s, lat, lon))
    located = np.isfinite(lats) & np.isfinite(lons)
    jumps = np.zeros(len(times), dtype=np.bool_)
    jumps[located] = jumps_and_strays(times[located], lats[located], lons[located])[0]
    return jumps


@compiled
def differences(values: NDArray[Any]) -> NDArray[Any]:
    """`np.diff`, which takes seconds to compile."""
    return values[1:] - values[:-1]


@compiled
def hop_km(lat1: float, lon1: float, lat2: float, lon2: float) -> float:
    """The haversine formula, for compiled callers."""
    across = np.sin(np.radians(lon2 - lon1) / 2) ** 2
    along = np.sin(np.radians(lat2 - lat1) / 2) ** 2
    chord = along + np.cos(np.radians(lat1)) * np.cos(np.radians(lat2)) * across
    distance: float = 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.minimum(chord, 1.0)))
    return distance


@compiled
def clock_step_s(time_s: Floats) -> float:
    """The coarsest usual unit that all these times are a whole number of apart."""
    gaps_s = differences(time_s)
    for unit in (86400.0, 3600.0, 900.0, 300.0, 60.0):
        # Zones differ from UTC by quarters of an hour, so local days start on one.
        on_the_unit = np.all(time_s % min(unit, 900.0) == 0)
        if on_the_unit and np.all(gaps_s % unit == 0) and np.any(gaps_s == 0):
            return unit
    return 60.0 if np.all(time_s % 60 == 0) else 1.0


@compiled
def jumps_and_strays(time_s: Floats, lat: Floats, lon: Floats) -> tuple[Flags, Flags]:
    """Split a located trail's unreachable points into jumps and stray fixes."""
    count = len(time_s)
    jumps = np.zeros(count, dtype=np.bool_)
    strays = np.zeros(count, dtype=np.bool_)
    slack_s = clock_step_s(time_s)
    last = 0
    for here in range(1, count):
        if strays[here]:
            continue
        away_km = hop_km(lat[last], lon[last], lat[here], lon[here])
        if away_km > _reach_km(time_s[here] - time_s[last] + slack_s):
            jumps[here] = True
            for back in range(here + 1, min(here + LONGEST_STRAY_RUN + 1, count)):
                back_km = hop_km(lat[last], lon[last], lat[back], lon[back])
                reach_km = _reach_km(time_s[back] - time_s[last] + slack_s)
                if back_km < min(reach_km, away_km / 2):
                    strays[here:back] = True
                    jumps[here] = False
                    break
        if not strays[here]:
            last = here
    if strays.sum() > max(LONGEST_STRAY_RUN, MOST_STRAY_SHARE * count):
        strays[:] = False
        for here in range(1, count):
            away_km = hop_km(lat[here - 1], lon[here - 1], lat[here], lon[here])
            jumps[here] = away_km > _reach_km(time_s[here] - time_s[here - 1] + slack_s)
    return jumps, strays


@compiled
def _reach_km(gap_s: float) -> float:
    return FIX_ERROR_KM + TOP_SPEED_KMH * gap_s / 3600
