"""The requests of simulated location crawlers: a shape, walked at some pace, in some disguise."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from botsieve.simulate.draws import Floats, Ints, log_uniform
from botsieve.simulate.requests.activity import SHOP_ACTIONS, Action, Activity, screens, sittings
from botsieve.simulate.requests.city import (
    DAY,
    HOUR,
    NOWHERE,
    WEEK,
    City,
    Points,
    scatter,
)
from botsieve.simulate.requests.people import waking_times
from botsieve.simulate.requests.shapes import SHAPES

FEWEST_POINTS = 16


def crawl(
    rng: Generator, city: City, shape: str, count: int, difficulty: float, *, from_desk: bool
) -> Activity:
    """A week's crawl of about `count` requests.

    `difficulty`, from 0 to 1, is how hard the crawler tries to pass for a person: by jitter,
    a slow and uneven pace, daytime hours and the app's own flow. A crawler that works
    `from_desk` stays where it is and moves only the place that it looks at.
    """
    pages = int(rng.integers(2, 7)) if rng.random() < 0.2 else 1
    pages = max(1, min(pages, count // FEWEST_POINTS))
    stops = count // pages
    rounds = int(rng.integers(2, 8)) if rng.random() < 0.15 else 1
    route = SHAPES[shape](rng, city, max(stops // rounds, min(stops, 2 * FEWEST_POINTS)))
    points = _jittered(rng, np.resize(route, stops), difficulty)
    time_s = schedule(rng, len(points), difficulty)
    if shape == "simulated travel path" and rng.random() < 0.6:
        time_s = _at_road_speed(rng, points, time_s)
    repeats = rng.integers(1, 2 * pages, len(points)) if rng.random() < 0.5 else pages
    stop = np.repeat(np.arange(len(points)), repeats)
    page = np.arange(len(stop)) - np.searchsorted(stop, stop)
    page_s = min(log_uniform(rng, 0.5, 40), float(np.median(np.diff(time_s))) / (2 * pages))
    action = _actions(rng, page, difficulty)
    looks = np.isin(action, SHOP_ACTIONS)
    activity = replace(
        Activity.of(rng, time_s[stop] + page * page_s, action),
        at=points[stop],
        viewed=np.where(looks, points[stop] + scatter(rng, len(stop), 0.2), NOWHERE),
        item=np.where(looks, rng.integers(len(city.venues), size=len(points))[stop], 0),
        status=np.where(rng.random(len(stop)) < rng.choice([0, 0, 0.02, 0.1]), 429, 200),
        referred=np.full(len(stop), rng.random() < difficulty),
    )
    if rng.random() < 0.15 * difficulty and len(stop) > 4 * FEWEST_POINTS:
        activity = _with_alibi(rng, city, activity)
    if from_desk:
        desk = rng.choice(city.venues) + scatter(rng, len(stop), rng.choice([0, 0, 0.01, 0.03]))
        activity = replace(activity, at=desk, viewed=points[stop])
    if rng.random() > 0.3 + 0.7 * difficulty:
        activity = replace(activity, token=np.full(len(stop), activity.token[0]))
    return activity.between(0, WEEK)


def schedule(rng: Generator, count: int, difficulty: float) -> Floats:
    """When a program makes `count` requests in a week: in a run, by day or in sittings."""
    if rng.random() < 0.08 * difficulty and count > 2 * FEWEST_POINTS:
        starts_s = waking_times(rng, rng.uniform(6, 10) * HOUR, 7, count)
        time_s, _ = sittings(rng, rng.permutation(starts_s), log_uniform(rng, 1, 30))
        return np.sort(time_s[:count])
    gaps = _gaps(rng, count, difficulty)
    keeps_hours = rng.random() < 0.6 * difficulty
    open_s = rng.uniform(6, 16) * HOUR if keeps_hours else DAY
    slowest_s = 6.9 * open_s / count
    is_slow = rng.random() < 0.7 * difficulty
    gap_s = slowest_s * rng.uniform(0.3, 1) if is_slow else log_uniform(rng, 0.7, slowest_s)
    elapsed_s = np.cumsum(gaps) * gap_s
    spare_s = 7 * open_s - elapsed_s[-1]
    batches = int(log_uniform(rng, 2, max(3, min(40, count / 5)))) if rng.random() < 0.3 else 1
    batch = np.arange(count) * batches // count
    evenly = (np.arange(batches) + rng.random()) / batches
    elapsed_s += spare_s * (evenly if rng.random() < 0.5 else np.sort(rng.random(batches)))[batch]
    day, within_s = np.divmod(elapsed_s, open_s)
    return np.asarray(day * DAY + within_s + min(rng.uniform(6, 10) * HOUR, DAY - open_s))


def _gaps(rng: Generator, count: int, difficulty: float) -> Floats:
    """Gaps with a mean of one: a timer, a timer with jitter, or a draw that imitates people."""
    if rng.random() > 0.75 * difficulty:
        gaps = 1 + rng.uniform(-1, 1, count) * rng.choice([0, 0.05, 0.2, 0.5, 0.8])
    elif rng.random() < 0.4:
        gaps = rng.exponential(1, count)
    else:
        gaps = rng.lognormal(0, rng.uniform(0.3, 1.3), count)
    scaled: Floats = gaps / gaps.mean()
    return scaled


def _at_road_speed(rng: Generator, points: Points, time_s: Floats) -> Floats:
    """Retime a path so that it is covered at a speed that a person could keep."""
    step_km = np.abs(np.diff(points, prepend=points[0]))
    pace = rng.lognormal(0, rng.choice([0, 0.1, 0.3]), len(points))
    elapsed_s = np.cumsum(step_km * pace) / log_uniform(rng, 4, 90) * HOUR
    open_s = DAY if rng.random() < 0.65 else rng.uniform(6, 16) * HOUR
    # Less than an hour on the road is what any passenger's phone reports.
    if not HOUR < elapsed_s[-1] < 7 * open_s:
        return time_s
    day, within_s = np.divmod(elapsed_s + rng.uniform(0, 7 * open_s - elapsed_s[-1]), open_s)
    return np.asarray(day * DAY + within_s + min(8 * HOUR, DAY - open_s))


def _with_alibi(rng: Generator, city: City, activity: Activity) -> Activity:
    """Send some of the requests from a made-up home."""
    at_home = rng.random(len(activity)) < rng.uniform(0.03, 0.3)
    return replace(activity, at=np.where(at_home, rng.choice(city.venues), activity.at))


def _jittered(rng: Generator, points: Points, difficulty: float) -> Points:
    if rng.random() > 0.2 + 0.8 * difficulty:
        return points
    probes = points[:: len(points) // 30 + 1]
    apart_km = np.abs(probes[:, None] - points)
    spacing_km = np.median(np.where(apart_km > 1e-6, apart_km, np.inf).min(axis=1))
    noise = scatter(rng, len(points), spacing_km * rng.uniform(0, 0.1 + 0.35 * difficulty))
    return points + noise


def _actions(rng: Generator, page: Ints, difficulty: float) -> Ints:
    """One endpoint, a fixed round of them, or a copy of how people move through the app."""
    if rng.random() < 0.7 * difficulty:
        return screens(rng, rng.random(len(page)) < 0.12, rng.choice([0.0, 0.0, 1.0]))
    script = rng.permutation([Action.NEARBY, Action.SEARCH, *SHOP_ACTIONS])[: rng.integers(1, 4)]
    actions: Ints = script[(page if page.any() else np.arange(len(page))) % len(script)]
    return actions
