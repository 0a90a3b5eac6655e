"""The shapes in which simulated crawlers cover the map: five with names, and many without."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.stats import qmc

from botsieve.simulate.draws import log_uniform
from botsieve.simulate.requests.city import City, Points, headings, nearest_first, scatter

Shape = Callable[[Generator, City, int], Points]


def grid(rng: Generator, city: City, count: int) -> Points:
    """Rows of evenly spaced points: to and fro, always from one side, or shuffled."""
    return _place(rng, city, _rows(rng, count, stagger=0.0, row_gap=rng.choice([1, 1, 1.3, 2])))


def squares(rng: Generator, city: City, count: int) -> Points:
    """Scattered centres, each probed at five points that form a square."""
    corners = np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j])
    order = rng.permutation(4) if rng.random() < 0.4 else np.arange(4)
    fifth = 0 if rng.random() < 0.85 else corners[order[0]]
    square = np.insert(corners[order], rng.choice([0, 4]), fifth)
    square = square.real * rng.choice([1, rng.uniform(0.5, 1)]) + 1j * square.imag
    groups = count // 5 + 1
    centres = (random_points if rng.random() < 0.7 else venue_list)(rng, city, groups)
    half_side_km = log_uniform(rng, 0.06, 1.5) * rng.lognormal(0, rng.choice([0, 0.3]), groups)
    turn = headings(rng, groups) if rng.random() < 0.25 else _turn(rng)
    points: Points = (centres[:, None] + (half_side_km * turn)[:, None] * square).ravel()
    return points[:count]


def sweep(rng: Generator, city: City, count: int) -> Points:
    """Nearly every place of a city, strip by strip or always the nearest unvisited one."""
    points = (random_points if rng.random() < 0.5 else venue_list)(rng, city, count)
    if rng.random() < 0.35:
        return nearest_first(points)
    turned = points * _turn(rng)
    strips = max(2.0, np.sqrt(count) * rng.uniform(0.3, 1))
    strip = np.floor((turned.imag - turned.imag.min()) / np.ptp(turned.imag) * strips)
    direction = np.where(strip % 2 == 0, 1, rng.choice([-1, -1, 1]))
    return points[np.lexsort((turned.real * direction, strip))]


def jumps(rng: Generator, city: City, count: int) -> Points:
    """A few points in one city, then a few in another."""
    cities = np.append(rng.permutation(city.elsewhere)[: rng.integers(2, 30)], 0)
    stay = 1 if rng.random() < 0.4 else int(log_uniform(rng, 1, max(2, count / 5)))
    visits = count // stay + 1
    order = rng.integers(len(cities), size=visits) if rng.random() < 0.6 else np.arange(visits)
    centres = np.repeat(cities[order % len(cities)], stay)[:count]
    points: Points = centres + scatter(rng, count, log_uniform(rng, 0.1, 8))
    return points


def path(rng: Generator, city: City, count: int) -> Points:
    """A made-up journey in even steps, along straight legs, streets or slow bends."""
    style = rng.choice(["legs", "streets", "bends"], p=[0.55, 0.15, 0.3])
    if style == "legs":
        corners = random_points(rng, city, int(np.clip(count / log_uniform(rng, 4, 80), 3, 200)))
        along_km = np.append(0, np.cumsum(np.abs(np.diff(corners))))
        return np.interp(np.linspace(0, along_km[-1], count), along_km, corners)
    if style == "streets":
        turns = rng.choice([-1, 1], count) * (rng.random(count) < rng.uniform(0.05, 0.4))
        angles = np.cumsum(turns) * np.pi / 2
    else:
        angles = np.cumsum(rng.normal(0, log_uniform(rng, 0.05, 0.6), count))
    points: Points = np.cumsum(np.exp(1j * angles)) * log_uniform(rng, 0.06, 2) * _turn(rng)
    return points


def hexagons(rng: Generator, city: City, count: int) -> Points:
    """A honeycomb, which covers a city with the fewest circles."""
    return _place(rng, city, _rows(rng, count, stagger=0.5, row_gap=np.sqrt(3) / 2))


def spiral(rng: Generator, city: City, count: int) -> Points:
    """Outwards from a centre: by even steps, by even angles, or like a sunflower's seeds."""
    index = np.arange(1, count + 1)
    radius, angle = [
        (np.sqrt(index), np.sqrt(index) * rng.uniform(2, 5)),
        (index, index * rng.uniform(0.15, 1)),
        (np.sqrt(index), index * np.pi * (3 - np.sqrt(5))),
    ][rng.choice(3, p=[0.45, 0.4, 0.15])]
    return _place(rng, city, np.asarray(radius * np.exp(1j * angle), dtype=complex))


def rings(rng: Generator, city: City, count: int) -> Points:
    """Circles within circles, or the same points spoke by spoke."""
    spokes = int(np.clip(np.sqrt(count) * rng.uniform(1, 3), 6, 60))
    circles = count // spokes + 1
    points = np.arange(1, circles + 1)[:, None] * np.exp(2j * np.pi * np.arange(spokes) / spokes)
    ordered = points.ravel("C" if rng.random() < 0.6 else "F")
    return _place(rng, city, np.asarray(ordered[:count], dtype=complex))


def random_points(rng: Generator, city: City, count: int) -> Points:
    """Points drawn at random from a box, a disc or a bell curve."""
    box = rng.random(count) * rng.uniform(0.5, 2) + 1j * rng.random(count)
    disc = np.sqrt(rng.random(count)) * headings(rng, count)
    return _place(rng, city, [box, box, disc, scatter(rng, count, 1)][rng.integers(4)])


def even_points(rng: Generator, city: City, count: int) -> Points:
    """A low-discrepancy sequence: it looks random and leaves no holes."""
    unit = qmc.Halton(2, scramble=bool(rng.random() < 0.5), rng=rng).random(count)
    return _place(rng, city, unit[:, 0] + 1j * unit[:, 1])


def venue_list(rng: Generator, city: City, count: int) -> Points:
    """The city's own venues, one after another as some list has them."""
    weights = city.popularity ** rng.choice([0, 1])
    size = min(count, len(city.venues))
    chosen = rng.choice(city.venues, size, replace=rng.random() < 0.15, p=weights / weights.sum())
    if rng.random() < 0.2:
        chosen = chosen[np.argsort(chosen.imag)]
    return np.resize(chosen, count)


def random_walk(rng: Generator, city: City, count: int) -> Points:
    """Steps in random directions, of one length or of many."""
    lengths = [np.ones(count), rng.rayleigh(1, count), rng.uniform(0.3, 1.7, count)]
    lengths.append(rng.exponential(1, count))
    steps = headings(rng, count) * lengths[rng.integers(4)] * log_uniform(rng, 0.1, 3)
    points: Points = np.cumsum(steps) + rng.choice(city.venues)
    return points


NAMED_SHAPES: dict[str, Shape] = {
    "grid search": grid,
    "five-point squares": squares,
    "city sweep": sweep,
    "city jumps": jumps,
    "simulated travel path": path,
}
SHAPES: dict[str, Shape] = NAMED_SHAPES | {
    "hexagons": hexagons,
    "spiral": spiral,
    "rings": rings,
    "random points": random_points,
    "even points": even_points,
    "venue list": venue_list,
    "random walk": random_walk,
}


def _rows(rng: Generator, count: int, stagger: float, row_gap: float) -> Points:
    width = max(3, round(np.sqrt(count) * log_uniform(rng, 0.6, 2.5)))
    row, column = np.divmod(np.arange(count), width)
    if rng.random() < 0.5:
        column = np.where(row % 2 == 0, column, width - 1 - column)
    points = column + stagger * (row % 2) + 1j * row_gap * row
    return rng.permutation(points) if rng.random() < 0.2 else points


def _place(rng: Generator, city: City, points: Points) -> Points:
    """Scale and turn a shape so that it covers a part of the city, or all of it."""
    centred = points - points.mean()
    radius_km = city.radius_km * log_uniform(rng, 0.15, 1.6)
    scaled = centred / max(np.abs(centred).max(), 1e-9) * radius_km
    placed: Points = scaled * _turn(rng) + scatter(rng, 1, city.radius_km / 8)
    return placed


def _turn(rng: Generator) -> complex:
    return complex(headings(rng, 1)[0]) if rng.random() < 0.5 else 1
