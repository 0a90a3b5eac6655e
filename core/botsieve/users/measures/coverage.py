"""The shape of a trail, apart from time: how regular its steps are and how evenly it fills a map.

Points are complex numbers, kilometres east + 1j * north. No measure depends on the rotation.
"""

import numpy as np
from numpy.typing import NDArray

from botsieve.users.compiling import compiled
from botsieve.users.geometry import Floats, differences
from botsieve.users.measures.spread import commonest_share, correlation, fold, median, quantile

Points = NDArray[np.complex128]

COVERAGE = (
    "step_km",
    "step_fold",
    "step_wide_fold",
    "same_step_share",
    "step_change",
    "same_heading_share",
    "same_turn_share",
    "straightness",
    "repeated_step_share",
    "progress",
    "square_share",
    "spacing_km",
    "spacing_spread",
    "density_spread",
    "dispersion",
    "filling",
    "stride",
    "lattice_fit",
)
SAME_SPOT_KM = 0.025
LONGEST_CYCLE = 12
# Enough of a long trail to tell its shape, so that no user costs more than a few milliseconds.
MOST_POINTS = 4000
PROBES = 64
NEIGHBOURS = 8
LATTICE_PATCH = 48
DIRECTIONS = 60
WAVES = 28


@compiled
def coverage(points: Points, out: Floats) -> None:
    """Fill `out` with the values named in `COVERAGE`, from six or more points in their order."""
    points = points[:MOST_POINTS]
    steps = differences(points)
    lengths_km = np.maximum(np.abs(steps), SAME_SPOT_KM)
    ordered = np.sort(lengths_km)
    out[0], out[1], out[2] = quantile(ordered, 0.5), fold(ordered, 0.25), fold(ordered, 0.1)
    out[3] = commonest_share(ordered, 0.2)
    out[4] = np.abs(differences(np.log(lengths_km))).mean()
    headings = steps / lengths_km
    turns = headings[1:] * np.conj(headings[:-1])
    twice = headings * headings
    out[5] = max(abs((twice * twice).mean()), abs((twice * twice * twice).mean()))
    out[6] = commonest_share(np.exp(np.sort(np.abs(np.angle(turns)))), 0.2)
    out[7] = turns.real.mean()
    out[8] = _repeated_step_share(steps, lengths_km)
    out[9] = _progress(points)
    out[10] = _square_share(points)
    spots = _distinct(points)
    if len(spots) > NEIGHBOURS:
        across_km = _spacing(spots, out[11:16])
        out[16] = out[0] / across_km
        out[17] = _lattice_fit(spots, out[11])


@compiled
def _repeated_step_share(steps: Points, lengths_km: Floats) -> float:
    """The share of steps that copy the one a fixed number of steps before."""
    best = 0.0
    for lag in range(1, min(LONGEST_CYCLE, len(steps) // 2) + 1):
        copies = 0
        for at in range(lag, len(steps)):
            copies += _squared(steps[at] - steps[at - lag]) < (0.25 * lengths_km[at]) ** 2
        best = max(best, copies / (len(steps) - lag))
    return best


@compiled
def _progress(points: Points) -> float:
    """How steadily the trail advances, across the map or outwards from its middle: 0 to 1."""
    order = np.arange(len(points)).astype(np.float64)
    outwards = abs(correlation(order, np.abs(points - points.mean())))
    # The multiple correlation is that of the best direction.
    east, north = points.real.copy(), points.imag.copy()
    by_east, by_north = correlation(order, east), correlation(order, north)
    shared = 0.999 * correlation(east, north)
    explained = (by_east**2 + by_north**2 - 2 * by_east * by_north * shared) / (1 - shared**2)
    return float(min(1.0, max(outwards, np.sqrt(explained))))


@compiled
def _square_share(points: Points) -> float:
    """The share of points that come in fives: four corners, and their centre or a corner again."""
    found, at = 0, 0
    while at + 5 <= len(points):
        five = points[at : at + 5]
        is_square = _is_square(five[:4], five[4]) or _is_square(five[1:], five[0])
        found += is_square
        at += 5 if is_square else 1
    return 5 * found / len(points)


@compiled
def _is_square(corners: Points, fifth: complex) -> bool:
    centre = (corners[0] + corners[1] + corners[2] + corners[3]) / 4
    radius2 = 0.0
    for corner in corners:
        radius2 += _squared(corner - centre) / 4
    if min(_squared(fifth - centre), _squared(fifth - corners[0])) > 0.12 * radius2:
        return False
    # A rectangle passes too: a square in degrees is one on the ground.
    skew = 0j
    for corner in corners:
        if not 0.55 * radius2 < _squared(corner - centre) < 1.5 * radius2:
            return False
        skew += (corner - centre) * (corner - centre) / 4
    return abs(skew) < 0.75 * radius2


@compiled
def _distinct(points: Points) -> Points:
    cells = np.round(points.real / SAME_SPOT_KM) * 1e7 + np.round(points.imag / SAME_SPOT_KM)
    order = np.argsort(cells)
    spots: Points = points[order][np.append(np.ones(1), differences(cells[order])) != 0]
    return spots


@compiled
def _spacing(spots: Points, out: Floats) -> float:
    """Compare distances to near neighbours with the usual distance between spots, returned."""
    probes = spots[:: (len(spots) - 1) // PROBES + 1]
    nearest = np.full((len(probes), NEIGHBOURS), np.inf)
    for row, probe in enumerate(probes):
        for spot in spots:
            apart, rank = _squared(spot - probe), NEIGHBOURS - 1
            if 0 < apart < nearest[row, rank]:
                while rank and apart < nearest[row, rank - 1]:
                    nearest[row, rank] = nearest[row, rank - 1]
                    rank -= 1
                nearest[row, rank] = apart
    nearest_km = np.maximum(np.sqrt(nearest), SAME_SPOT_KM / 2)
    middle = complex(median(spots.real.copy()), median(spots.imag.copy()))
    across_km = max(median(np.abs(spots - middle)), SAME_SPOT_KM)
    out[0] = median(nearest_km[:, 0].copy())
    out[1] = np.log(nearest_km[:, 0]).std()
    out[2] = np.log(nearest_km[:, 3]).std()
    # About 1.2 for points at random, 2.5 for a lattice, and far less for a person's clusters.
    out[3] = out[0] * np.sqrt(len(spots)) / across_km
    # Four times as many neighbours lie twice as far in a filled area, four times along a line.
    out[4] = median(nearest_km[:, 1] / nearest_km[:, 7])
    return across_km


@compiled
def _lattice_fit(spots: Points, spacing_km: float) -> float:
    """How well a patch of the spots lies on two families of evenly spaced lines: 0 to 1.

    This is the structure factor of crystallography. Any lattice, square, oblong or hexagonal,
    has two strong peaks in different directions, in whatever order it was visited.
    """
    middle = complex(median(spots.real.copy()), median(spots.imag.copy()))
    anchor = spots[np.argmin(np.abs(spots - middle))]
    patch = (spots[np.argsort(np.abs(spots - anchor))[:LATTICE_PATCH]] - anchor) / spacing_km
    peaks = _wave_peaks(patch)
    across = np.roll(peaks, -np.argmax(peaks))[DIRECTIONS // 4 : 3 * DIRECTIONS // 4 + 1].max()
    chance = min(0.9, 1.9 / np.sqrt(len(patch)))
    return float(max(0.0, (across - chance) / (1 - chance)))


@compiled
def _wave_peaks(patch: Points) -> Floats:
    """In each direction, how well the best wave's crests meet the points: 0 to 1.

    The waves are from 0.8 to 3.5 spacings long. Each one's phase follows from the last by a
    rotation, spelled out in real numbers so that the compiler takes several directions at once.
    """
    turns = np.exp(1j * np.pi * np.arange(DIRECTIONS) / DIRECTIONS)
    sums = np.zeros((WAVES, 2, DIRECTIONS))
    x, y = np.empty(DIRECTIONS), np.empty(DIRECTIONS)
    cos, sin = np.empty(DIRECTIONS), np.empty(DIRECTIONS)
    for point in patch:
        for way in range(DIRECTIONS):
            angle = 2 * np.pi * (point * turns[way]).real / WAVES
            cos[way], sin[way] = np.cos(angle), np.sin(angle)
            phase = complex(cos[way], sin[way])
            for _ in range(3):
                phase *= phase
            x[way], y[way] = phase.real, phase.imag
        for wave in range(WAVES):
            sum_x, sum_y = sums[wave, 0], sums[wave, 1]
            for way in range(DIRECTIONS):
                at_x, at_y = x[way], y[way]
                sum_x[way] += at_x
                sum_y[way] += at_y
                x[way], y[way] = (
                    at_x * cos[way] - at_y * sin[way],
                    at_x * sin[way] + at_y * cos[way],
                )
    peaks = np.zeros(DIRECTIONS)
    for wave in range(WAVES):
        for way in range(DIRECTIONS):
            peaks[way] = max(peaks[way], sums[wave, 0, way] ** 2 + sums[wave, 1, way] ** 2)
    shares: Floats = np.sqrt(peaks) / len(patch)
    return shares


@compiled
def _squared(offset: complex) -> float:
    return offset.real**2 + offset.imag**2
