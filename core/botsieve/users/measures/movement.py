"""How a trail is travelled: speed and jumps, dwelling, and returns to a few home places."""

import numpy as np

from botsieve.users.compiling import compiled
from botsieve.users.geometry import (
    KM_PER_DEGREE,
    Flags,
    Floats,
    clock_step_s,
    differences,
    hop_km,
    jumps_and_strays,
)
from botsieve.users.measures.coverage import COVERAGE, SAME_SPOT_KM, Points, coverage
from botsieve.users.measures.spread import correlation, fold, median, quantile

MOVEMENT = (
    "points",
    "stray_share",
    "jumps",
    "jump_share",
    "gyration_km",
    "far_hops",
    "far_jumps",
    "places",
    "area_km2",
    "home_share",
    "favourite_fold",
    "evenness",
    "return_share",
    "home_day_share",
    "same_start_share",
    "round_trip_share",
    "dwell_share",
    "longest_stay_s",
    "still_share",
    "moves",
    "speed_kmh",
    "top_speed_kmh",
    "speed_fold",
    "rushed_share",
    "move_gap_fold",
    "step_follows_gap",
    *COVERAGE,
)
PLACE_KM = 0.25
FAR_KM = 50.0
STAY_S = 600.0
NIGHT_S = 4 * 3600.0
FEWEST_MOVES = 5


@compiled
def movement(time_s: Floats, lat: Floats, lon: Floats, out: Floats) -> None:
    """Fill `out` with the values named in `MOVEMENT`, from a time-ordered, located trail."""
    jumps, strays = jumps_and_strays(time_s, lat, lon)
    slack_s = clock_step_s(time_s)
    points = flattened(lat, lon)
    kept = ~(strays | _spikes(time_s, points))
    out[0], out[1], out[2] = len(time_s), 1 - kept.mean(), jumps.sum()
    time_s, lat, lon, points, jumps = time_s[kept], lat[kept], lon[kept], points[kept], jumps[kept]
    step_km = np.array(
        [hop_km(lat[i], lon[i], lat[i + 1], lon[i + 1]) for i in range(len(lat) - 1)]
    )
    moved = step_km > SAME_SPOT_KM
    out[3] = jumps.sum() / max(1, moved.sum())
    out[4] = np.sqrt((np.abs(points - points.mean()) ** 2).mean())
    out[5], out[6] = (step_km > FAR_KM).sum(), ((step_km > FAR_KM) & jumps[1:]).sum()
    _returns(time_s, points, out[7:16])
    _dwelling(time_s, points, step_km, out[16:19])
    out[19] = moved.sum()
    if moved.sum() >= FEWEST_MOVES:
        _speeds(step_km[moved], np.maximum(differences(time_s)[moved], slack_s), out[20:26])
        coverage(np.append(points[:1], points[1:][moved]), out[26:])


@compiled
def flattened(lat: Floats, lon: Floats) -> Points:
    """Kilometres east + 1j * north of the trail's middle, which is exact enough within a city."""
    middle = np.argsort(lat)[len(lat) // 2]
    east = ((lon - lon[middle] + 180) % 360 - 180) * np.cos(np.radians(lat[middle]))
    points: Points = KM_PER_DEGREE * (east + 1j * (lat - lat[middle]))
    return points


@compiled
def _spikes(time_s: Floats, points: Points) -> Flags:
    """Stray fixes that an aeroplane could have reached: a rare dash out and straight back."""
    spikes = np.zeros(len(points), dtype=np.bool_)
    for at in range(1, len(points) - 1):
        out_km = min(abs(points[at] - points[at - 1]), abs(points[at + 1] - points[at]))
        dashed = out_km > max(0.4, 20 * (time_s[at + 1] - time_s[at - 1]) / 3600)
        spikes[at] = dashed and abs(points[at + 1] - points[at - 1]) < out_km / 5
    rare: Flags = spikes & (spikes.mean() < 0.1)
    return rare


@compiled
def _cells(points: Points, side_km: float) -> Floats:
    cells: Floats = np.round(points.real / side_km) * 1e6 + np.round(points.imag / side_km)
    return cells


@compiled
def _returns(time_s: Floats, points: Points, out: Floats) -> None:
    cells, days = _cells(points, PLACE_KM), time_s // 86400
    order = np.argsort(cells, kind="mergesort")
    counts = np.zeros(len(cells))
    places, days_here, most_days = 0, 0, 0
    for rank, at in enumerate(order):
        is_new = rank == 0 or cells[at] != cells[order[rank - 1]]
        places += is_new
        days_here = 1 if is_new else days_here + (days[at] != days[order[rank - 1]])
        most_days = max(most_days, days_here)
        counts[places - 1] += 1
    shares = np.sort(counts[:places]) / len(cells)
    out[0] = places
    out[1] = 1 + np.count_nonzero(differences(np.sort(_cells(points, 1.0))))
    out[2] = shares[-3:].sum()
    out[3] = shares[-1] / quantile(shares, 0.5)
    out[4] = np.exp(-(shares * np.log(shares)).sum()) / places
    out[5] = 1 - places / (1 + np.count_nonzero(differences(cells)))
    active_days = 1 + np.count_nonzero(differences(days))
    if active_days > 1:
        out[6] = (most_days - 1) / (active_days - 1)
    rested = differences(time_s) > NIGHT_S
    starts = np.append(points[:1], points[1:][rested])
    ends = np.append(points[:-1][rested], points[-1:])
    out[8] = (np.abs(ends - starts) < PLACE_KM).mean()
    if len(starts) > 1:
        together = max([(np.abs(starts - start) < 2 * PLACE_KM).sum() for start in starts])
        out[7] = (together - 1) / (len(starts) - 1)


@compiled
def _dwelling(time_s: Floats, points: Points, step_km: Floats, out: Floats) -> None:
    first, dwelt, longest_s = 0, 0, 0.0
    for last in range(len(points)):
        if last + 1 == len(points) or abs(points[last + 1] - points[first]) > PLACE_KM:
            stay_s = time_s[last] - time_s[first]
            dwelt += (last - first) * (stay_s >= STAY_S)
            longest_s = max(longest_s, stay_s)
            first = last + 1
    out[0], out[1] = dwelt / len(points), longest_s
    if len(step_km):
        # By time, so that a crawler's quick pages at each point do not pass for a pause.
        gaps_s = differences(time_s)
        gaps_s = np.minimum(gaps_s, 2 * quantile(np.sort(gaps_s), 0.85)) + 0.1
        crawl_km = min(max(quantile(np.sort(step_km), 0.75) / 3, SAME_SPOT_KM), PLACE_KM)
        out[2] = gaps_s[step_km < crawl_km].sum() / gaps_s.sum()


@compiled
def _speeds(step_km: Floats, gaps_s: Floats, out: Floats) -> None:
    speeds_kmh = step_km / gaps_s * 3600
    ordered = np.sort(speeds_kmh)
    out[0], out[1], out[2] = median(ordered), quantile(ordered, 0.9), fold(ordered, 0.15)
    out[3] = ((speeds_kmh > 130) & (step_km > PLACE_KM) & (step_km < FAR_KM)).mean()
    out[4] = fold(np.sort(gaps_s), 0.15)
    out[5] = correlation(np.log(step_km), np.log(gaps_s))
