"""Land and borders from Natural Earth, cut to the part of the world that a map shows."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Line = NDArray[np.float64]
"""One row of longitude and latitude for each corner."""

FILE = Path(__file__).with_name("natural-earth.npz")
SCALES = ("10m", "50m", "110m")
STEP_DEGREES = 0.002
MOST_CORNERS = 12_000


@dataclass(frozen=True)
class Box:
    """In degrees. `west` may lie below -180, and `east` above 180."""

    west: float
    south: float
    east: float
    north: float

    def pieces(self) -> list["Box"]:
        """The same area as one or two boxes that do not cross 180°."""
        if self.east - self.west >= 360:
            return [Box(-180, self.south, 180, self.north)]
        return [
            Box(max(self.west + turn, -180), self.south, min(self.east + turn, 180), self.north)
            for turn in (-360, 0, 360)
            if self.west + turn < 180 and self.east + turn > -180
        ]

    @property
    def ring(self) -> Line:
        lons, lats = [self.west, self.east], [self.south, self.north]
        return np.array([(lons[x], lats[y]) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))], float)


WORLD = Box(-180, -85, 180, 85)


@dataclass(frozen=True)
class Outlines:
    land: list[Line]
    water: list[Line]
    """Seas that land encloses."""
    borders: list[Line]

    @property
    def corners(self) -> int:
        return sum(map(len, self.land + self.water + self.borders))


def outlines(box: Box) -> Outlines:
    """The finest outlines of the box that have at most `MOST_CORNERS`, else the coarsest."""
    for scale in SCALES:
        found = Outlines(*(_within(box, kind, scale) for kind in ("land", "water", "borders")))
        if found.corners <= MOST_CORNERS:
            break
    return found


def _within(box: Box, kind: str, scale: str) -> list[Line]:
    lines, low, high = _stored(f"{kind}-{scale}")
    cut = _runs_inside if kind == "borders" else _ring_inside
    found = []
    for piece in box.pieces():
        for turn in ((-360, 0), (0, 0), (360, 0)):
            touches = (low + turn < (piece.east, piece.north)) & (
                high + turn > (piece.west, piece.south)
            )
            for number in np.flatnonzero(touches.all(axis=1)):
                found += cut(lines[number] + turn, piece)
    return found


def _ring_inside(ring: Line, box: Box) -> list[Line]:
    """Sutherland and Hodgman's clipping: cut off what lies beyond each side in turn."""
    sides = ((0, box.west, 1), (0, box.east, -1), (1, box.south, 1), (1, box.north, -1))
    for axis, edge, inwards in sides:
        depth = (ring[:, axis] - edge) * inwards
        inside = depth >= 0
        if inside.all():
            continue
        following, next_depth = np.roll(ring, -1, axis=0), np.roll(depth, -1)
        crosses = inside != (next_depth >= 0)
        share = depth / np.where(crosses, depth - next_depth, 1)
        crossing = ring + (following - ring) * share[:, None]
        ring = np.stack([ring, crossing], axis=1)[np.column_stack([inside, crosses])]
    return [ring] if len(ring) > 2 else []


def _runs_inside(line: Line, box: Box) -> list[Line]:
    low, high = np.minimum(line[:-1], line[1:]), np.maximum(line[:-1], line[1:])
    touches = ((low <= (box.east, box.north)) & (high >= (box.west, box.south))).all(axis=1)
    ends = np.flatnonzero(np.diff(touches, prepend=False, append=False))
    return [line[first : last + 1] for first, last in ends.reshape(-1, 2)]


@cache
def _stored(name: str) -> tuple[list[Line], Line, Line]:
    """The lines, with the south-west and north-east corners of each."""
    with np.load(FILE) as arrays:
        corners = np.cumsum(arrays[name].T, axis=0) * STEP_DEGREES
        lengths = arrays[f"{name}-lengths"]
    starts = np.cumsum(lengths) - lengths
    low, high = np.minimum.reduceat(corners, starts), np.maximum.reduceat(corners, starts)
    return np.split(corners, starts[1:]), low, high
