"""A simulated city. Its points are complex numbers: km east + 1j * km north of the centre."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from botsieve.simulate.draws import Floats, Ints, log_uniform

Points = NDArray[np.complex128]
Flags = NDArray[np.bool_]

MINUTE, HOUR, DAY, WEEK = 60.0, 3600.0, 86400.0, 7 * 86400.0
KM_PER_DEGREE = 111.195
NOWHERE = complex(np.nan, np.nan)

# Latitude, longitude, radius in km, and share of the users.
SWEDISH_CITIES = {
    "Stockholm": (59.3293, 18.0586, 8.0, 0.38),
    "Göteborg": (57.7089, 11.9846, 6.0, 0.2),
    "Malmö": (55.5900, 13.0200, 3.5, 0.13),
    "Uppsala": (59.8586, 17.6389, 4.0, 0.08),
    "Linköping": (58.4108, 15.6214, 3.5, 0.06),
    "Örebro": (59.2753, 15.2134, 3.5, 0.06),
    "Västerås": (59.6199, 16.5448, 3.0, 0.05),
    "Umeå": (63.8258, 20.2630, 3.0, 0.04),
}


@dataclass(frozen=True)
class City:
    """Where a city lies, its venues with their popularity, and the cities within reach."""

    lat: float
    lon: float
    radius_km: float
    streets: complex
    venues: Points
    popularity: Floats
    elsewhere: Points

    def degrees(self, points: Points) -> tuple[Floats, Floats]:
        """Latitudes and longitudes of points."""
        lat = self.lat + points.imag / KM_PER_DEGREE
        lon = self.lon + points.real / (KM_PER_DEGREE * np.cos(np.radians(self.lat)))
        return np.clip(lat, -85, 85), (lon + 180) % 360 - 180

    def venue_near(self, rng: Generator, point: complex, reach_km: float) -> complex:
        """A venue drawn by popularity, the less often the farther beyond reach it lies."""
        return complex(self.venues[self.venue_ids_near(rng, point, reach_km, 1)[0]])

    def venue_ids_near(self, rng: Generator, point: complex, reach_km: float, count: int) -> Ints:
        """Several such draws, as positions in `venues`."""
        offset = (self.venues - point) / reach_km
        pull = np.cumsum(self.popularity / (1 + offset.real**2 + offset.imag**2) ** 2)
        return np.asarray(np.searchsorted(pull, rng.random(count) * pull[-1]))


def swedish_cities(rng: Generator) -> list[City]:
    """The cities of `SWEDISH_CITIES`, in that order, with simulated venues."""
    lats, lons, radii, _ = np.array(list(SWEDISH_CITIES.values())).T
    cities = []
    for lat, lon, radius_km in zip(lats, lons, radii, strict=True):
        others = KM_PER_DEGREE * ((lons - lon) * np.cos(np.radians(lat)) + 1j * (lats - lat))
        cities.append(build_city(rng, lat, lon, radius_km, others[others != 0]))
    return cities


def random_city(rng: Generator) -> City:
    """A city of any size, anywhere, with neighbours from a train ride to a long flight away."""
    reach_km = log_uniform(rng, 200, 5000)
    elsewhere = np.exp(rng.uniform(np.log(30), np.log(reach_km), 30)) * headings(rng, 30)
    elsewhere = elsewhere.real + 0.5j * elsewhere.imag
    lat, lon = rng.uniform(-45, 60), rng.uniform(-180, 180)
    return build_city(rng, lat, lon, log_uniform(rng, 2.5, 25), elsewhere)


def build_city(rng: Generator, lat: float, lon: float, radius_km: float, elsewhere: Points) -> City:
    """Lay out venues in districts of very different sizes, over a thin spread of outliers."""
    count, districts = 1500, int(rng.integers(4, 40))
    centres = scatter(rng, districts, radius_km / 2) * rng.random(districts)
    widths_km = radius_km * np.exp(rng.uniform(np.log(0.02), np.log(0.3), districts))
    district = rng.choice(districts, count, p=rng.dirichlet(np.ones(districts)))
    venues = centres[district] + scatter(rng, count, 1.0) * widths_km[district]
    outlying = rng.random(count) < rng.uniform(0.05, 0.6)
    venues[outlying] = scatter(rng, int(outlying.sum()), radius_km / 2)
    popularity = rng.lognormal(0, rng.uniform(0.5, 2), count)
    return City(lat, lon, radius_km, complex(headings(rng, 1)[0]), venues, popularity, elsewhere)


def scatter(rng: Generator, count: int, sigma_km: float) -> Points:
    """Points spread normally around the origin."""
    return (rng.normal(0, sigma_km, count) + 1j * rng.normal(0, sigma_km, count)).astype(complex)


def headings(rng: Generator, count: int) -> Points:
    """Steps of one kilometre in random directions."""
    return np.asarray(np.exp(2j * np.pi * rng.random(count)))


def nearest_first(points: Points) -> Points:
    """A route that always goes on to the nearest point not yet visited."""
    route = points.copy()
    for done in range(1, len(route)):
        nearest = done + np.argmin(np.abs(route[done:] - route[done - 1]))
        route[done], route[nearest] = route[nearest], route[done]
    return route
