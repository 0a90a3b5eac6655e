"""Fewer points for drawing, with the trail's shape, stops and jumps kept."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from botsieve.users.geometry import Floats
from botsieve.users.trail import Trail

MOST_POINTS = 1500

Positions = NDArray[np.intp]


def thinned(trail: Trail, requests: pd.DataFrame, limit: int = MOST_POINTS) -> pd.DataFrame:
    """At most `limit` of these requests of the trail, all of them with something to draw.

    Up to half go to the longest jumps and stops, a quarter are spread evenly, and the rest are
    the corners that matter most to the shape.
    """
    points = requests[requests["mapped"]]
    if len(points) <= limit:
        return points
    jumps = trail.jumps[trail.jumps["last"].isin(points.index)].nlargest(limit // 8, "km")
    stops = trail.stops[trail.stops["first"].isin(points.index)].nlargest(limit // 4, "duration_s")
    kept = np.flatnonzero(points.index.isin([*jumps["first"], *jumps["last"], *stops["first"]]))
    even = np.linspace(0, len(points) - 1, limit // 4).astype(np.intp)
    lat = points["lat"].where(points["located"], points["place_lat"]).to_numpy()
    lon = points["lon"].where(points["located"], points["place_lon"]).to_numpy()
    east = np.unwrap(lon, period=360) * np.cos(np.radians(np.median(lat)))
    return points.iloc[_with_corners(east, lat, np.union1d(kept, even), limit)]


def _with_corners(x: Floats, y: Floats, kept: Positions, limit: int) -> Positions:
    """Douglas and Peucker's method, splitting the worse half of all stretches in each round."""
    points = x + 1j * y
    while len(kept) < limit:
        stretch = np.repeat(np.arange(len(kept) - 1), np.diff(kept))
        start, chord = points[kept[stretch]], np.diff(points[kept])[stretch]
        offset = points[:-1] - start
        along = (offset * chord.conj()).real / np.maximum(np.abs(chord) ** 2, 1e-30)
        error = np.abs(offset - chord * along.clip(0, 1))
        worst = np.maximum.reduceat(error, kept[:-1])
        candidates = np.flatnonzero((error == worst[stretch]) & (error > 1e-7))
        corners = candidates[np.unique(stretch[candidates], return_index=True)[1]]
        if not len(corners):
            break
        room = min(limit - len(kept), (len(corners) + 1) // 2)
        kept = np.union1d(kept, corners[np.argsort(-error[corners])[:room]])
    return kept
