"""Simulated crawlers and busy people that share no code with Botsieve's simulator.

The starter model never trains on them. They show what it makes of users written another way.
"""

import math
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import count, islice, pairwise
from random import Random

import pandas as pd

MONDAY = datetime(2024, 5, 6)
HOUR, DAY = 3600, 86400

Spot = complex
"""Kilometres east + 1j * north of Manhattan."""
Fix = tuple[float, Spot]


def stranger_log(seed: int, each: int) -> pd.DataFrame:
    """A week of `each` users of every kind: `user_id`, UTC `time`, `lat`, `lon` and `kind`."""
    rows = []
    for kind in [*CRAWLERS, *PEOPLE]:
        for number in range(each):
            dice = Random(f"{seed} {kind} {number}")
            fixes = crawl(dice, CRAWLERS[kind]) if kind in CRAWLERS else _carry(dice, PEOPLE[kind])
            rows += [
                (f"{kind} {number}", kind, int(at), spot) for at, spot in fixes if at < 7 * DAY
            ]
    log = pd.DataFrame(rows, columns=["user_id", "kind", "second", "spot"])
    spots = log.pop("spot").to_numpy()
    return log.assign(
        time=MONDAY + pd.to_timedelta(log.pop("second"), unit="s"),
        lat=(40.75 + spots.imag / 111.2).round(6),
        lon=(-73.98 + spots.real / 84.2).round(6),
    )


def _near(dice: Random, km: float) -> Spot:
    return complex(dice.gauss(0, km), dice.gauss(0, km))


def _in_box(dice: Random, km: float = 1) -> Spot:
    return complex(dice.uniform(-km, km), dice.uniform(-km, km))


def _polar(radius: float, angle: float) -> Spot:
    return radius * complex(math.cos(angle), math.sin(angle))


# A crawler's shape is given within about one unit of the centre.


def _raster(dice: Random, points: int) -> list[Spot]:
    side, snakes = math.ceil(math.sqrt(points)), dice.random() < 0.5
    cells = [(side - 1 - x if snakes and y % 2 else x, y) for y in range(side) for x in range(side)]
    return [complex(x, y) * 2 / side - 1 - 1j for x, y in cells]


def _hilbert(dice: Random, points: int) -> list[Spot]:
    curve = [0j]
    while len(curve) < points:
        flipped = [1j * spot.conjugate() for spot in curve]
        quarters = (-1 - 1j, flipped), (-1 + 1j, curve), (1 + 1j, curve), (1 - 1j, flipped)
        curve = [
            (corner + spot * (-1 if corner == 1 - 1j else 1)) / 2
            for corner, quarter in quarters
            for spot in quarter
        ]
    return curve


def _dice_fives(dice: Random, points: int) -> list[Spot]:
    half = dice.uniform(0.01, 0.08)
    centres = [_in_box(dice) for _ in range(points // 5 + 1)]
    return [c + half * pip for c in centres for pip in (0, -1 - 1j, -1 + 1j, 1 + 1j, 1 - 1j)]


def _coil(dice: Random, points: int) -> list[Spot]:
    turns = dice.uniform(3, 14)
    return [_polar(n / points, 2 * math.pi * turns * n / points) for n in range(points)]


def _square_coil(dice: Random, points: int) -> list[Spot]:
    steps = (1j**side for side in count() for _ in range(side // 2 + 1))
    spots = [0j]
    for step in islice(steps, points):
        spots.append(spots[-1] + 2 * step / math.sqrt(points))
    return spots


def _lissajous(dice: Random, points: int) -> list[Spot]:
    across, along = dice.sample([3, 4, 5, 7, 11], 2)
    angles = [2 * math.pi * n / points for n in range(points)]
    return [complex(math.sin(across * angle), math.cos(along * angle)) for angle in angles]


def _spokes(dice: Random, points: int) -> list[Spot]:
    arms = dice.randint(5, 16)
    length = points // arms + 1
    return [
        _polar(n / length, 2 * math.pi * arm / arms) for arm in range(arms) for n in range(length)
    ]


def _darts(dice: Random, points: int) -> list[Spot]:
    return [_in_box(dice) for _ in range(points)]


def _directory(dice: Random, points: int) -> list[Spot]:
    """Venues, which cluster, in the order of a list or of the map."""
    districts = [(_near(dice, 0.4), dice.uniform(0.03, 0.3)) for _ in range(8)]
    venues = [centre + _near(dice, width) for centre, width in dice.choices(districts, k=points)]
    if dice.random() < 0.5:
        venues.sort(key=lambda venue: (round(venue.imag * 10), venue.real))
    return venues


def _levy_flight(dice: Random, points: int) -> list[Spot]:
    spots = [0j]
    while len(spots) < points:
        spot = spots[-1] + _polar(0.04 * dice.paretovariate(1.5), dice.uniform(0, 2 * math.pi))
        spots += [spot] * (abs(spot) < 1.5)
    return spots


def _teleports(dice: Random, points: int) -> list[Spot]:
    towns = [_in_box(dice, 120) for _ in range(dice.randint(3, 12))]
    stay = dice.choice([1, 3, 10])
    visited = dice.choices(towns, k=points)
    return [visited[n // stay] + _near(dice, 0.4) for n in range(points)]


def _waypoints(dice: Random, points: int) -> list[Spot]:
    """Straight lines from one random point to the next, in even steps."""
    spots, step = [_in_box(dice)], dice.uniform(0.02, 0.12)
    while len(spots) < points:
        start, leg = spots[-1], _in_box(dice) - spots[-1]
        spots += [start + leg / abs(leg) * step * n for n in range(1, int(abs(leg) / step) + 1)]
    return spots


CRAWLERS: dict[str, Callable[[Random, int], list[Spot]]] = {
    "raster": _raster,
    "Hilbert curve": _hilbert,
    "dice fives": _dice_fives,
    "coil": _coil,
    "square coil": _square_coil,
    "Lissajous curve": _lissajous,
    "spokes": _spokes,
    "darts": _darts,
    "directory": _directory,
    "Lévy flight": _levy_flight,
    "teleports": _teleports,
    "waypoints": _waypoints,
}


def crawl(
    dice: Random, shape: Callable[[Random, int], list[Spot]], points: int | None = None
) -> Iterator[Fix]:
    """At any size and angle; exact or jittered; fast, slow, or slow and in office hours."""
    points = points or dice.choice([40, 80, 150, 300, 600, 1200])
    placed = _polar(dice.uniform(2, 14), dice.choice([0, dice.uniform(0, math.pi)]))
    spots = [spot * placed for spot in shape(dice, points)[:points]]
    step_km = sorted(abs(b - a) for a, b in pairwise(spots))[points // 4]
    jitter_km = min(step_km, 1) * dice.choice([0, 0.05, 0.15, 0.3])
    open_s = dice.choice([DAY, DAY, 12 * HOUR])
    gap_s = dice.choice([2, 10, 60, 2 * open_s / points, 5 * open_s / points])
    wobble = dice.choice(
        [lambda: 1, lambda: dice.uniform(0.5, 1.5), lambda: dice.lognormvariate(0, 0.7)]
    )
    elapsed_s = dice.uniform(0, open_s)
    for spot in spots:
        elapsed_s += gap_s * wobble()
        day, within_s = divmod(elapsed_s, open_s)
        yield (
            day * DAY + within_s + (8 * HOUR if open_s < DAY else 0),
            spot + _near(dice, jitter_km),
        )


# A person's day is a list of legs: where to, at what speed in km/h, and the minutes spent there.
Leg = tuple[Spot, float, float]


def _office(dice: Random, home: Spot) -> list[Leg]:
    work, lunch = -home / 2, -home / 2 + _near(dice, 0.3)
    return [(work, 22, 230), (lunch, 5, 40), (work, 5, 240), (home + _near(dice, 1.5), 22, 45)]


def _rail(dice: Random, home: Spot) -> list[Leg]:
    line = home / abs(home) * 25
    stations = [(line * n + _near(dice, 2), 140, 2) for n in range(1, dice.randint(4, 12))]
    meeting = (stations[-1][0] + _near(dice, 1), 5, dice.uniform(90, 240))
    return [(0, 20, 15), *stations, meeting, *reversed(stations), (0, 140, 3)]


def _flight(dice: Random, home: Spot) -> list[Leg]:
    airport, abroad = 17 - 12j, _polar(dice.uniform(400, 2500), dice.uniform(2.5, 4.5))
    meeting = (abroad + _near(dice, 8), 35, 150)
    return [(airport, 35, 70), (abroad, 820, 25), meeting, (abroad, 35, 60), (airport, 820, 20)]


def _meals(dice: Random, home: Spot) -> list[Leg]:
    kitchens = [_near(dice, 1.5) for _ in range(6)]
    trips = [(dice.choice(kitchens), _near(dice, 2.5)) for _ in range(dice.randint(10, 18))]
    return [(spot, dice.uniform(12, 22), dice.uniform(2, 7)) for trip in trips for spot in trip]


def _parcels(dice: Random, home: Spot) -> list[Leg]:
    district = _near(dice, 4)
    doors = [district + _in_box(dice, 2) for _ in range(dice.randint(40, 90))]
    doors.sort(key=lambda door: (round(door.imag * 2), door.real * (-1) ** round(door.imag * 2)))
    return [(0, 30, 30), *((door, dice.uniform(15, 35), dice.uniform(1, 5)) for door in doors)]


def _fares(dice: Random, home: Spot) -> list[Leg]:
    return [(_in_box(dice, 6), dice.uniform(18, 35), dice.uniform(1, 6)) for _ in range(28)]


def _bus(dice: Random, home: Spot) -> list[Leg]:
    stops = [(home / 3 + complex(0.4 * n, math.sin(n / 4)), 24, 0.5) for n in range(25)]
    return [*stops, (stops[-1][0], 24, 10), *reversed(stops)] * 6


def _sights(dice: Random, home: Spot) -> list[Leg]:
    return [(_near(dice, 2), dice.choice([4.5, 4.5, 20]), dice.uniform(10, 80)) for _ in range(8)]


def _jog(dice: Random, home: Spot) -> list[Leg]:
    lap = [home + _polar(0.8, n / 2) + _near(dice, 0.1) for n in range(dice.randint(12, 26))]
    return [(spot, dice.uniform(9, 12), 0) for spot in lap]


def _sofa(dice: Random, home: Spot) -> list[Leg]:
    return [(home, 5, 600)]


PEOPLE: dict[str, Callable[[Random, Spot], list[Leg]]] = {
    "office worker": _office,
    "rail commuter": _rail,
    "frequent flyer": _flight,
    "meal courier": _meals,
    "parcel driver": _parcels,
    "taxi driver": _fares,
    "bus driver": _bus,
    "sightseer": _sights,
    "jogger": _jog,
    "stay-at-home": _sofa,
}


def _carry(dice: Random, day_of: Callable[[Random, Spot], list[Leg]]) -> Iterator[Fix]:
    """A phone's fixes, with noise and strays: around the clock, or only while out."""
    period_s = dice.choice([2, 10, 30, 60, 60, 60, 120, 300])
    days = 1 if period_s <= 10 else dice.randint(2, 6)
    home, always = _near(dice, 4), dice.random() < 0.5
    noise_km, strays = dice.choice([0.005, 0.015, 0.04]), dice.choice([0, 0.002, 0.02])
    here, clock_s, fix_s = home, 0.0, dice.uniform(0, period_s)
    for day in range(days):
        night = max(0, day * DAY + dice.uniform(7, 9) * HOUR - clock_s) / 60
        for leg, (goal, kmh, minutes) in enumerate(
            [(home, 5, night), *day_of(dice, home), (home, 25, 5)]
        ):
            arrival_s = clock_s + abs(goal - here) / kmh * HOUR
            while fix_s < arrival_s + 60 * minutes:
                left = max(0, arrival_s - fix_s) / max(arrival_s - clock_s, 1e-9)
                error_km = dice.choice([1, 5, 60]) if dice.random() < strays else noise_km
                if always or leg:
                    yield fix_s, goal + (here - goal) * left + _near(dice, error_km)
                fix_s += period_s
            here, clock_s = goal, arrival_s + 60 * minutes
