"""Where simulated people are during their days: at home, at work, on a round or on a trip."""

from collections.abc import Callable
from itertools import pairwise
from random import Random

import numpy as np
from numpy.random import Generator

from botsieve.simulate.draws import Floats, log_uniform
from botsieve.simulate.requests.city import (
    DAY,
    HOUR,
    MINUTE,
    City,
    Points,
    headings,
    nearest_first,
    scatter,
)


class Itinerary:
    """One person's whereabouts as the corners of a path through time, written down as they go."""

    def __init__(self, rng: Generator, city: City) -> None:
        self.rng = rng
        self.city = city
        self.home = complex(scatter(rng, 1, city.radius_km / 2.5)[0])
        self.wake_s = rng.uniform(5, 11) * HOUR if rng.random() < 0.92 else 17 * HOUR
        self.times_s = [0.0]
        self.points = [self.home]
        self.arrivals_s: list[float] = []
        self.outings_s: list[tuple[float, float]] = []
        self._dice = Random(rng.random())  # far quicker than NumPy for one draw at a time
        self._route = str(rng.choice(["straight", "streets", "winding"]))
        self._speed_kmh = log_uniform(rng, 10, 50)
        self._speed_spread = float(rng.choice([0.0, 0.15, 0.4]))
        self._walks_up_to_km = rng.choice([0.0, 1.0, 2.5])
        self._halt_share = rng.choice([0.0, 0.2, 0.5])

    @property
    def now_s(self) -> float:
        """How far the itinerary has been written."""
        return self.times_s[-1]

    @property
    def here(self) -> complex:
        """Where it ends so far."""
        return self.points[-1]

    def position(self, time_s: Floats) -> Points:
        """Where the person is at those times."""
        return np.asarray(np.interp(time_s, self.times_s, np.array(self.points)))

    def stay(self, seconds: float) -> None:
        """Remain in place."""
        self.times_s.append(self.now_s + max(float(seconds), 1e-3))
        self.points.append(self.here)

    def set_out(self, day: int) -> None:
        """Sleep until it is time to leave on that day."""
        self.stay(day * DAY + self.wake_s + self.rng.uniform(0, 1.5) * HOUR - self.now_s)
        self.outings_s.append((self.now_s, self.now_s))

    def visit(self, place: complex, seconds: float) -> None:
        """Travel to a place, on foot, by road, by train or by air, and stay for a while."""
        dice, leg = self._dice, complex(place) - self.here
        speed_kmh = self._speed_for(abs(leg))
        spread = self._speed_spread if abs(leg) < 60 else 0
        for corner in [*self._corners(leg), complex(place)]:
            pace = speed_kmh * dice.lognormvariate(0, spread)
            self.times_s.append(self.now_s + abs(corner - self.here) / pace * HOUR + 1e-3)
            self.points.append(corner)
            if dice.random() < self._halt_share:
                self.stay(dice.expovariate(1 / MINUTE))
        self.arrivals_s.append(self.now_s + seconds * dice.uniform(0, 0.5))
        self.outings_s[-1] = (self.outings_s[-1][0], self.now_s)
        self.stay(seconds)

    def _speed_for(self, distance_km: float) -> float:
        if distance_km < self._walks_up_to_km:
            return 4.8
        if distance_km < 60:
            return self._speed_kmh * (1 + distance_km / 60)
        flies = distance_km > self.rng.uniform(300, 900)
        return self.rng.uniform(550, 950) if flies else self.rng.uniform(80, 300)

    def _corners(self, leg: complex) -> list[complex]:
        if self._route == "straight":
            return []
        dice, here = self._dice, self.here
        shares = sorted(dice.random() for _ in range(dice.randint(1, 4)))
        if self._route == "winding" or abs(leg) > 30:
            return [here + leg * complex(dice.gauss(s, 0.06), dice.gauss(0, 0.06)) for s in shares]
        blocks = leg / self.city.streets
        stairs = [(up, across) for down, up in pairwise([0, *shares, 1]) for across in (down, up)]
        return [
            here + complex(along * blocks.real, across * blocks.imag) * self.city.streets
            for along, across in stairs[:-1]
        ]


def commute(life: Itinerary, days: int) -> None:
    """Home, work on weekdays, and errands to favourite places or new ones."""
    rng, city = life.rng, life.city
    work = city.venue_near(rng, 0, city.radius_km) if rng.random() < 0.85 else life.home
    reach_km, curiosity, errands = log_uniform(rng, 0.5, 8), rng.uniform(0, 0.8), rng.uniform(0, 5)
    favourites = [city.venue_near(rng, life.home, reach_km) for _ in range(rng.integers(2, 12))]
    for day in range(days):
        life.set_out(day)
        if day % 7 < 5:
            life.visit(work, rng.uniform(5, 9) * HOUR)
        for _ in range(rng.poisson(errands)):
            is_new = rng.random() < curiosity
            place = city.venue_near(rng, life.here, reach_km) if is_new else rng.choice(favourites)
            life.visit(place, log_uniform(rng, 5, 120) * MINUTE)
        life.visit(life.home, HOUR)


def travel(life: Itinerary, days: int) -> None:
    """Trains and flights to other cities, with a few stops in each and a night in a hotel."""
    rng, city = life.rng, life.city
    bed, restlessness = life.home, rng.uniform(0.2, 1)
    for day in range(days):
        life.set_out(day)
        if day == 0 or rng.random() < restlessness:
            life.visit(life.here + scatter(rng, 1, 6)[0], rng.uniform(0.2, 2) * HOUR)
            goes_home = bed != life.home and rng.random() < 0.5
            bed = life.home if goes_home else rng.choice(city.elsewhere) + scatter(rng, 1, 2)[0]
            life.visit(bed + scatter(rng, 1, 3)[0], rng.uniform(0.1, 1) * HOUR)
        for place in bed + scatter(rng, int(rng.integers(0, 6)), log_uniform(rng, 0.4, 4)):
            life.visit(place, log_uniform(rng, 15, 240) * MINUTE)
        life.visit(bed, HOUR)


def sightsee(life: Itinerary, days: int) -> None:
    """From a hotel to sights that are new every day."""
    rng, city = life.rng, life.city
    hotel = city.venue_near(rng, 0, city.radius_km / 3)
    life.points[0] = hotel
    reach_km, sights = log_uniform(rng, 0.3, 2 * city.radius_km), rng.uniform(3, 12)
    for day in range(days):
        life.set_out(day)
        life.visit(hotel, 10 * MINUTE)
        closing_s = life.now_s + 12 * HOUR
        for _ in range(1 + rng.poisson(sights)):
            if life.now_s < closing_s:
                stay_s = rng.lognormal(np.log(6 * HOUR / sights), 0.6)
                life.visit(city.venue_near(rng, life.here, reach_km), stay_s)
        life.visit(hotel, HOUR)


def deliver(life: Itinerary, days: int) -> None:
    """Shifts of trips from a depot or a few kitchens to ever new doors, or from fare to fare."""
    rng, city = life.rng, life.city
    zone_km = log_uniform(rng, 0.8, max(2, city.radius_km / 2))
    centre = city.venue_near(rng, life.home, zone_km)
    hubs = centre + scatter(rng, int(log_uniform(rng, 1, 25)), zone_km / 2)
    drops = int(rng.choice([1, 1, 2, 4, 100]))
    stop_s, shift_s = log_uniform(rng, 1, 12) * MINUTE, rng.uniform(4, 12) * HOUR
    if rng.random() < 0.12:
        # A taxi that two drivers share is on the road nearly all day and night.
        shift_s, drops = rng.uniform(16, 23) * HOUR, 100
    works, wanders = rng.uniform(0.6, 1), rng.random() < 0.3
    for day in range(days):
        if day > 0 and rng.random() > works:
            continue
        life.set_out(day)
        life.visit(life.home, stop_s)
        end_s, trip = life.now_s + shift_s, 0
        while life.now_s < end_s:
            origin = (centre + 3 * life.here) / 4 if wanders else centre
            door = origin + scatter(rng, 1, zone_km)[0]
            place = rng.choice(hubs) if trip % (drops + 1) == 0 else door
            life.visit(place, stop_s * rng.lognormal(0, 0.5))
            trip += 1
        life.visit(life.home, HOUR)


def collect(life: Itinerary, days: int) -> None:
    """A keen check-in user's outings: runs of neighbouring venues, some of them moments apart."""
    rng, city = life.rng, life.city
    reach_km, run = log_uniform(rng, 0.05, 0.8), log_uniform(rng, 1.5, 20)
    stop_s, outings = log_uniform(rng, 0.5, 30) * MINUTE, log_uniform(rng, 0.3, 3)
    districts = [city.venue_near(rng, life.home, city.radius_km) for _ in range(rng.integers(1, 8))]
    for day in range(days):
        life.set_out(day)
        for _ in range(rng.poisson(outings)):
            life.stay(rng.exponential(2 * HOUR))
            is_new = rng.random() < 0.5
            start = city.venue_near(rng, life.here, 3) if is_new else rng.choice(districts)
            life.visit(start, stop_s)
            street = city.streets * 1j ** rng.integers(4) * rng.uniform(0, 1.5)
            for step in scatter(rng, rng.geometric(1 / run), 0.6) + street:
                hop = step * reach_km * rng.lognormal(0, 1)
                life.visit(life.here + hop, stop_s * rng.lognormal(0, 1.3))
        if rng.random() < 0.4:
            life.visit(life.home, HOUR)


def ramble(life: Itinerary, days: int) -> None:
    """Long walks, rides and boat trips that wind on for hours, with the odd rest."""
    rng = life.rng
    stage_km, bends = log_uniform(rng, 0.15, 2.4), log_uniform(rng, 0.2, 1)
    for day in range(days):
        if day > 0 and rng.random() < 0.5:
            continue
        life.set_out(day)
        life.visit(life.home, MINUTE)
        end_s, heading = life.now_s + rng.uniform(0.5, 7) * HOUR, rng.uniform(0, 2 * np.pi)
        while life.now_s < end_s:
            heading += rng.normal(0, bends)
            rest_s = log_uniform(rng, 2, 40) * MINUTE * (rng.random() < 0.12)
            life.visit(life.here + np.exp(1j * heading) * stage_km * rng.lognormal(0, 0.5), rest_s)
        life.visit(life.home, HOUR)


def circle(life: Itinerary, days: int) -> None:
    """The same loop on most days: a run, a ride, a patrol or a bus line."""
    rng = life.rng
    reach_km, corners = log_uniform(rng, 0.2, 6), int(log_uniform(rng, 4, 40))
    angles = 2 * np.pi * np.arange(corners) / corners
    loop = (np.cos(angles) + 1j * np.sin(angles) * rng.random()) * headings(rng, 1)
    start = life.home + scatter(rng, 1, rng.choice([0, 1, 3]))
    route = start + reach_km * (loop + scatter(rng, corners, log_uniform(rng, 0.02, 0.3)))
    stop_s, laps = rng.choice([0, 0, 30, 120]), log_uniform(rng, 1, 8)
    for day in range(days):
        if day > 0 and rng.random() < 0.25:
            continue
        life.set_out(day)
        end_s = life.now_s + 10 * HOUR
        for corner in np.resize(route, int(corners * laps * rng.uniform(0.8, 1.5))):
            if life.now_s < end_s:
                life.visit(corner, stop_s * rng.lognormal(0, 0.5))
        life.visit(life.home, HOUR)


def distribute(life: Itinerary, days: int) -> None:
    """From a depot to a district's doors, in the order that a route planner gives."""
    rng, city = life.rng, life.city
    depot, district = life.home + scatter(rng, 2, city.radius_km / 3)
    zone_km, doors = log_uniform(rng, 0.4, 4), log_uniform(rng, 15, 120)
    stop_s = log_uniform(rng, 1, 6) * MINUTE
    for day in range(days):
        if day > 0 and rng.random() < 0.2:
            continue
        life.set_out(day)
        life.visit(depot, rng.uniform(10, 50) * MINUTE)
        end_s = life.now_s + 10 * HOUR
        for door in nearest_first(district + scatter(rng, rng.poisson(doors), zone_km)):
            if life.now_s < end_s:
                life.visit(door, stop_s * rng.lognormal(0, 0.6))
        life.visit(depot, 10 * MINUTE)
        life.visit(life.home, HOUR)


LIVES: dict[str, Callable[[Itinerary, int], None]] = {
    "commuter": commute,
    "traveller": travel,
    "tourist": sightsee,
    "courier": deliver,
    "check-in fan": collect,
    "rambler": ramble,
    "lapper": circle,
    "parcel driver": distribute,
}
