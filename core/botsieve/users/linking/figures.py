"""What tells a part of a log that a program made from one that was picked out for looking odd.

Any handful of strangers, joined into one trail, leaps about like a crawler, and any drive is an
even path. So beside the model's score, a group or a stretch needs signs that these do not show.
"""

import numpy as np

from botsieve.users.geometry import TOP_SPEED_KMH, Flags, Floats
from botsieve.users.linking.threads import Ints
from botsieve.users.measures.course import COURSE, course
from botsieve.users.measures.movement import MOVEMENT, movement

FEWEST_MOVES = 18
SIGNS = {
    "squares": "probe one spot after another, each at five points that form a square",
    "lattice": "visit the points of a grid",
    "even steps": "cover an area in even steps",
    "course": "cover an area row after row, or turn after turn",
    "sweep": "work through an area at the pace of one timer",
    "leaps": "leap about faster than anyone travels, at the pace of one timer",
}
"""Each completes "Together the requests …"."""
EXACT_SIGNS = ["squares", "lattice", "even steps"]
"""Those that neither a vehicle nor someone who browses a list of venues shows."""

_MEASURES = (*MOVEMENT, *COURSE)
_FASTEST_TRAIN_KMH = 350.0
_SHORTEST_STEP_KM = 0.05


def measure_parts(bounds: Ints, time_s: Floats, lat: Floats, lon: Floats) -> dict[str, Floats]:
    """The measures of the points from each bound to the next, which are in order of time."""
    values = np.full((len(bounds) - 1, len(_MEASURES)), np.nan)
    for row, start, end in zip(values, bounds, bounds[1:], strict=False):
        movement(time_s[start:end], lat[start:end], lon[start:end], row[:-2])
        row[-2:] = course(lat[start:end], lon[start:end])
    return dict(zip(_MEASURES, values.T, strict=True))


def signs_shown(part: dict[str, Floats]) -> dict[str, Flags]:
    """For each of `measure_parts`: which of `SIGNS` it shows, and whether it `roams` at all.

    One that does not roam is too short to tell, stays in one place, or is a journey along a line.
    """
    chance = 1 / np.sqrt(np.maximum(part["moves"], 1))  # a few moves must show a sign clearly
    moves = (part["moves"] >= FEWEST_MOVES) & (part["step_km"] >= _SHORTEST_STEP_KM)
    fills = (part["filling"] >= 0.36) & (part["dispersion"] >= 0.6)
    winds = (part["winding"] >= np.where(fills, 3, 4)) | (part["speed_kmh"] > TOP_SPEED_KMH)
    roams = moves & winds
    new_ground = part["evenness"] >= 0.7
    holds_course = part["straightness"] >= 0.05 + 1.2 * chance
    goes_round = holds_course & (part["return_share"] < 0.3)
    # The longer passengers wait, the farther they get. A program's steps ignore its pauses.
    works_an_area = roams & fills & new_ground & (part["step_follows_gap"] < 0.45)
    on_a_timer = part["move_gap_fold"] <= 4.5 - 8 * chance
    too_fast = (part["speed_kmh"] > _FASTEST_TRAIN_KMH) & (part["step_km"] > 1)
    even = part["alike_share"] >= 0.35 + 1.6 * chance
    return {
        "roams": roams,
        "squares": moves & (part["square_share"] >= 0.15 + 2.4 * chance),
        "lattice": roams & fills & new_ground & (part["lattice_fit"] >= 0.5),
        "even steps": roams & even & (fills | goes_round),
        "course": works_an_area & holds_course,
        "sweep": works_an_area & on_a_timer & (part["stride"] < 0.7),
        "leaps": roams & on_a_timer & too_fast & ~holds_course,
    }
