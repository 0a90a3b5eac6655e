"""A simulated log in which the number of requests does not give a crawler away.

The sample's crawlers are so busy that a count finds them, and every model would tie. Here the same
simulator's crawlers are small and at its highest difficulty, among people who are often busy.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.random import Generator

from botsieve.simulate.draws import log_uniform
from botsieve.simulate.requests.activity import PATHS, Activity
from botsieve.simulate.requests.city import WEEK, City, swedish_cities
from botsieve.simulate.requests.crawlers import crawl
from botsieve.simulate.requests.logs import MONDAY, random_person
from botsieve.simulate.requests.people import app_use, live, waking_times
from botsieve.simulate.requests.shapes import SHAPES

WEEKS = 6
PEOPLE = 600
NEW_CRAWLERS_A_WEEK = 80
DIFFICULTY = 1.0
SEED = 1
"""Of the reported figures. Try changes on another."""
_UNUSUAL_WEEK_SHARE = 0.2


def hard_log(seed: int = SEED) -> pd.DataFrame:
    """Requests as a file would hold them, with true labels."""
    rng = np.random.default_rng(seed)
    cities = swedish_cities(rng)
    tables = []
    for number in range(PEOPLE + WEEKS * NEW_CRAWLERS_A_WEEK):
        city, is_crawler = cities[rng.integers(len(cities))], number >= PEOPLE
        weeks = _crawler(rng, city, number % WEEKS) if is_crawler else _person(rng, city)
        table = _logged(city, Activity.joined(list(weeks)))
        tables.append(table.assign(user_id=f"u{number}", label=is_crawler))
    return pd.concat(tables, ignore_index=True).assign(simulated=True)


def _person(rng: Generator, city: City) -> Iterator[Activity]:
    """Habits last, so that one week tells something of the next."""
    life = live(rng, city, "commuter", 7 * WEEKS)
    sittings, appetite = rng.lognormal(1, 0.7), rng.lognormal(0, 0.9)
    starts_s = waking_times(rng, life.wake_s, 7 * WEEKS, 1 + rng.poisson(sittings * WEEKS))
    usual = app_use(life, starts_s, 8, appetite)
    for week in range(WEEKS):
        if rng.random() < _UNUSUAL_WEEK_SHARE:
            yield _in_week(random_person(rng, city)[1], week)
        else:
            yield usual.between(week * WEEK, (week + 1) * WEEK)


def _crawler(rng: Generator, city: City, first_week: int) -> Iterator[Activity]:
    """An account is used for one week or two."""
    shape = str(rng.choice(list(SHAPES)))
    for week in range(first_week, min(first_week + int(rng.integers(1, 3)), WEEKS)):
        count, from_desk = int(log_uniform(rng, 18, 150)), rng.random() < 0.2
        yield _in_week(crawl(rng, city, shape, count, DIFFICULTY, from_desk=from_desk), week)


def _in_week(activity: Activity, week: int) -> Activity:
    return replace(activity, time_s=activity.time_s + week * WEEK)


def _logged(city: City, activity: Activity) -> pd.DataFrame:
    lat, lon = np.round(city.degrees(activity.at), 5)
    place_lat, place_lon = np.round(city.degrees(activity.viewed), 4)
    asked = zip(activity.action, activity.item, lat, lon, activity.token, strict=True)
    return pd.DataFrame(
        {
            "time": MONDAY + pd.to_timedelta(np.floor(activity.time_s), unit="s"),
            "url": [
                f"{PATHS[action].format(id=item)}?lat={y}&lon={x}&cell={y:.2f},{x:.2f}&rnd={token}"
                for action, item, y, x, token in asked
            ],
            "place_lat": place_lat,
            "place_lon": place_lon,
            "status": activity.status,
        }
    )
