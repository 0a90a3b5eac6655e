"""How a part of a trail is steered, for telling a figure from a journey."""

import numpy as np

from botsieve.users.compiling import compiled
from botsieve.users.geometry import Floats, differences
from botsieve.users.measures.coverage import SAME_SPOT_KM
from botsieve.users.measures.movement import flattened

COURSE = ("alike_share", "winding")


@compiled
def course(lat: Floats, lon: Floats) -> tuple[float, float]:
    """The share of steps about as long as the one before, and the path's length in diameters."""
    points = flattened(lat, lon)
    steps_km = np.abs(differences(points))
    steps_km = steps_km[steps_km > SAME_SPOT_KM]
    if len(steps_km) < 2:
        return np.nan, np.nan
    end = points[np.argmax(np.abs(points - points[0]))]
    alike = np.abs(differences(np.log(steps_km))) < 0.22
    return alike.mean(), steps_km.sum() / np.abs(points - end).max()
