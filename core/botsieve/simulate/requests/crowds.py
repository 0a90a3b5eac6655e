"""Simulated crowds: many people who are close in time and place, and are no crawler."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.random import Generator

from botsieve.simulate.draws import Floats, Ints, log_uniform
from botsieve.simulate.requests.city import DAY, HOUR, MINUTE, City, Points, headings, scatter

Crowd = tuple[Ints, Floats, Points]
"""Each request's person, seconds since the crowd gathered, and position."""


def crowd(rng: Generator, city: City, kind: str) -> pd.DataFrame:
    """One of `CROWDS` on some day of a week: `person`, `time_s` from Monday, `lat` and `lon`."""
    person, time_s, at = CROWDS[kind](rng, city, int(log_uniform(rng, 8, 300)))
    lat, lon = city.degrees(at + scatter(rng, len(at), rng.choice([0, 0.01, 0.03])))
    start_s = rng.integers(6) * DAY + rng.uniform(7, 19) * HOUR
    return pd.DataFrame({"person": person, "time_s": start_s + time_s, "lat": lat, "lon": lon})


def _requests(rng: Generator, people: int, span_s: float) -> tuple[Ints, Floats]:
    """A handful each: when they like, or by each phone's own timer."""
    each = int(rng.integers(2, 12))
    if rng.random() < 0.4:
        person, tick = np.divmod(np.arange(people * each), each)
        return person, (tick + rng.random(people)[person]) * span_s / each
    person = rng.integers(people, size=people * each)
    return person, rng.random(len(person)) * span_s


def _concert(rng: Generator, city: City, people: int) -> Crowd:
    """In a hall or over a festival's grounds, keeping their places or milling about."""
    person, time_s = _requests(rng, people, log_uniform(rng, 0.3, 6) * HOUR)
    width_km = log_uniform(rng, 0.03, 0.6)
    milling = scatter(rng, len(person), width_km * rng.choice([0, 0.3, 1]))
    return (
        person,
        time_s,
        rng.choice(city.venues) + scatter(rng, people, width_km)[person] + milling,
    )


def _one_venue(rng: Generator, city: City, people: int) -> Crowd:
    person, time_s = _requests(rng, people, log_uniform(rng, 0.2, 12) * HOUR)
    return person, time_s, np.full(len(person), rng.choice(city.venues))


def _commuter_line(rng: Generator, city: City, people: int) -> Crowd:
    """One train or many, past evenly spaced stations. Riders are seen at those, or in between."""
    stations, hop_s = int(rng.integers(8, 40)), rng.uniform(1.5, 4) * MINUTE
    bends = np.exp(1j * np.cumsum(rng.normal(0, rng.choice([0, 0.15, 0.4]), stations)))
    line = rng.choice(city.venues) + np.cumsum(bends) * headings(rng, 1) * rng.uniform(0.5, 2.5)
    person, ridden = _requests(rng, people, 1.0)
    length = rng.uniform(0.2, 1, people) if rng.random() < 0.6 else np.ones(people)
    along = (stations - 1) * ((rng.random(people) * (1 - length))[person] + length[person] * ridden)
    along = np.round(along) if rng.random() < 0.5 else along
    train = rng.integers(rng.choice([1, 4, 20]), size=people)[person]
    time_s = train * rng.uniform(4, 30) * MINUTE + along * hop_s + rng.uniform(0, 20, len(person))
    return person, time_s, np.interp(along, np.arange(stations), line)


def _tour_party(rng: Generator, city: City, people: int) -> Crowd:
    """From sight to sight, on foot or by coach, checking in at each or using the app on the way."""
    people, sights = min(people, 60), int(rng.integers(5, 25))
    reach_km, kmh = [(0.7, 4.5), (4.0, 25.0)][rng.integers(2)]
    route = city.venues[city.venue_ids_near(rng, rng.choice(city.venues), reach_km, sights)]
    stay_s = rng.uniform(2, 30, sights) * MINUTE
    left_s = _departures(route, kmh, stay_s)
    if rng.random() < 0.5:
        person, time_s = _requests(rng, people, left_s[-1])
    else:
        person, sight = np.nonzero(rng.random((people, sights)) < rng.uniform(0.2, 1))
        time_s = left_s[sight] - stay_s[sight] * rng.random(len(sight))
    at = _along(route, left_s, stay_s, time_s)
    return person, time_s, at + scatter(rng, len(at), rng.choice([0, 0.02, 0.08]))


def _courier_firm(rng: Generator, city: City, people: int) -> Crowd:
    """Riders who leave one depot together, seen at each door or by a timer."""
    depot, reach_km, parts = rng.choice(city.venues), log_uniform(rng, 0.7, 5), []
    doors, timer_s = int(rng.integers(4, 16)), rng.choice([0, 0, 2, 5, 15]) * MINUTE
    for rider in range(min(people, 60)):
        route = depot + np.r_[0, scatter(rng, doors, reach_km), 0]
        stay_s = rng.uniform(2, 10, len(route)) * MINUTE
        left_s = _departures(route, rng.uniform(12, 25), stay_s)
        time_s = np.arange(left_s[0], left_s[-1], timer_s) if timer_s else left_s
        parts.append((np.full(len(time_s), rider), time_s, _along(route, left_s, stay_s, time_s)))
    person, time_s, at = map(np.concatenate, zip(*parts, strict=True))
    return person, time_s, at


def _departures(route: Points, kmh: float, stay_s: Floats) -> Floats:
    return np.cumsum(np.abs(np.diff(route, prepend=route[0])) / kmh * HOUR + stay_s)


def _along(route: Points, left_s: Floats, stay_s: Floats, time_s: Floats) -> Points:
    times_s = np.c_[left_s - stay_s, left_s].ravel()
    return np.asarray(np.interp(time_s, times_s, np.repeat(route, 2)), complex)


CROWDS: dict[str, Callable[[Generator, City, int], Crowd]] = {
    "concert": _concert,
    "one venue": _one_venue,
    "commuter line": _commuter_line,
    "tour party": _tour_party,
    "courier firm": _courier_firm,
}
