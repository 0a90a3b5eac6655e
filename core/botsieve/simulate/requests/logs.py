"""One-week logs of many unlike services, from which the starter model learns.

Each log draws which signals it has at all, for its people and its crawlers alike, so that a
missing signal says nothing about who is who.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.random import Generator

from botsieve.simulate.draws import log_uniform
from botsieve.simulate.requests import people
from botsieve.simulate.requests.activity import PATHS, POSTED_ACTIONS, Action, Activity, screens
from botsieve.simulate.requests.city import (
    DAY,
    NOWHERE,
    WEEK,
    City,
    headings,
    random_city,
)
from botsieve.simulate.requests.crawlers import crawl
from botsieve.simulate.requests.itineraries import Itinerary
from botsieve.simulate.requests.shapes import SHAPES
from botsieve.simulate.requests.web import ROBOTS, reader, robot

MONDAY = datetime(2025, 1, 6)
CRAWLER_SHARE = 0.3
MOST_FIXES = 6000
# Each kind's share of the people, and the share of that kind whose phone sends its position.
_PEOPLE = {
    "commuter": (0.3, 0.3),
    "traveller": (0.1, 0.6),
    "tourist": (0.11, 0.3),
    "courier": (0.12, 0.6),
    "check-in fan": (0.24, 0.0),
    "rambler": (0.05, 0.8),
    "lapper": (0.045, 0.9),
    "parcel driver": (0.035, 0.8),
}


@dataclass(frozen=True)
class Service:
    """What a service writes in its log."""

    located: bool
    urls: str
    """"none", "plain" (one endpoint for everybody) or "app"."""
    places: str
    """The viewed place: "none", for "shops" only, "always", or "instead" of the user's own."""
    statuses: bool
    referrers: bool
    tokens: bool
    images: float
    clock_step_s: float
    decimals: int


def simulate_log(seed: int, users: int) -> tuple[pa.Table, pd.DataFrame]:
    """A week from `MONDAY` in the stored columns, and each user's `kind` and `label`."""
    rng = np.random.default_rng(seed)
    service, city = _draw_service(rng), random_city(rng)
    cast = (
        _app_users(rng, city, service, users) if service.located else _visitors(rng, service, users)
    )
    kinds, activities = zip(*((kind, week) for kind, week in cast if len(week)), strict=True)
    truth = pd.DataFrame({"kind": kinds, "label": np.isin(kinds, [*SHAPES, *ROBOTS])})
    return _stored(city, service, list(activities)), truth.set_axis(truth.index.astype("str"))


def random_person(rng: Generator, city: City) -> tuple[str, Activity]:
    """A week of a person of any kind, with the busy ones far more common than in life."""
    kind = str(rng.choice(list(_PEOPLE), p=[share for share, _ in _PEOPLE.values()]))
    days = 7 if rng.random() < 0.55 else int(rng.integers(1, 7))
    life = people.live(rng, city, kind, days)
    visits = int(log_uniform(rng, 0.1, 20) * days) + 1
    starts_s = people.waking_times(rng, life.wake_s, days, visits)
    style = rng.random()
    if style < _PEOPLE[kind][1]:
        kind, week = f"{kind} with dense GPS", _dense_gps(life, days)
        if rng.random() < 0.3:
            week = Activity.joined([week, people.app_use(life, starts_s, 6, 1.0)])
    elif kind == "commuter" and style < 0.6:
        length = rng.choice([1, 1, 3, 10])
        starts_s = people.waking_times(rng, life.wake_s, days, visits * (1 + 4 // length))
        kind, week = "regular", people.haunts(life, starts_s, length)
    elif rng.random() < {"commuter": 0.7, "check-in fan": 0.0}.get(kind, 0.3):
        week = people.app_use(life, starts_s, log_uniform(rng, 1, 25), rng.lognormal(-0.5, 1))
    else:
        week = people.check_ins(life, min(1, log_uniform(rng, 0.2, 2)))
        if kind == "check-in fan" and rng.random() < 0.35:
            some = week.take(rng.random(len(week)) < rng.random() ** 3)
            games = people.sprees(life, rng.choice(starts_s, rng.geometric(0.4)))
            week = Activity.joined([some, games])
    first_s = rng.integers(8 - days) * DAY
    return kind, replace(week, time_s=week.time_s + first_s).between(0, WEEK)


def _dense_gps(life: Itinerary, days: int) -> Activity:
    rng = life.rng
    if rng.random() < 0.25:
        period_s = rng.choice([1, 1, 2, 3, 5, 10, 15, 30])
        return people.recordings(life, period_s, int(log_uniform(rng, 300, MOST_FIXES)))
    period_s = rng.choice([10, 15, 30, 60, 60, 60, 120, 180, 300, 600, 900, 1800, 3600])
    when = rng.choice(["always", "awake", "out", "moving"], p=[0.35, 0.15, 0.3, 0.2])
    week = people.position_fixes(life, days, period_s, when)
    return week.take(np.arange(min(len(week), MOST_FIXES)))


def _draw_service(rng: Generator) -> Service:
    located = rng.random() < 0.82
    urls = rng.choice(["none", "plain", "app"], p=[0.4, 0.3, 0.3] if located else [0.05, 0.05, 0.9])
    places = rng.choice(["none", "shops", "always", "instead"], p=[0.52, 0.22, 0.22, 0.04])
    return Service(
        located=located,
        urls=str(urls),
        places=str(places) if located else "none",
        statuses=urls != "none" and rng.random() < (0.5 if located else 0.85),
        referrers=urls == "app" and rng.random() < (0.2 if located else 0.7),
        tokens=urls == "app" and rng.random() < (0.6 if located else 0.2),
        images=0 if located or urls == "none" or rng.random() < 0.35 else log_uniform(rng, 1, 25),
        clock_step_s=rng.choice([0.001, 1, 60], p=[0.25, 0.67, 0.08]),
        decimals=int(rng.choice([3, 4, 6], p=[0.06, 0.14, 0.8])),
    )


def _visitors(rng: Generator, service: Service, users: int) -> Iterator[tuple[str, Activity]]:
    for _ in range(users):
        if rng.random() < CRAWLER_SHARE:
            trade = str(rng.choice(ROBOTS, p=[0.4, 0.3, 0.2, 0.1]))
            yield trade, robot(rng, trade, service.images)
        else:
            yield "reader", reader(rng, service.images)


def _app_users(
    rng: Generator, city: City, service: Service, users: int
) -> Iterator[tuple[str, Activity]]:
    reach_km = log_uniform(rng, 0.05, 3) * (rng.random() < 0.8)
    for _ in range(users):
        from_desk = False
        if rng.random() < CRAWLER_SHARE:
            kind = str(rng.choice(list(SHAPES)))
            count = int(log_uniform(rng, 18, rng.choice([150, 1000, 5000])))
            from_desk = service.places != "none" and rng.random() < 0.35
            week = crawl(rng, city, kind, count, rng.random() ** 0.5, from_desk=from_desk)
        else:
            kind, week = random_person(rng, city)
            if rng.random() < 0.3:
                week = replace(week, action=screens(rng, rng.random(len(week)) < 0.12, 1.0))
        if service.places in ("always", "instead") and not from_desk:
            around = week.at + reach_km * rng.random(len(week)) * headings(rng, len(week))
            keeps = np.isfinite(week.viewed) & (rng.random() < 0.5)
            week = replace(week, viewed=np.where(keeps, week.viewed, around))
        if service.places == "instead":
            week = replace(week, at=np.full(len(week), NOWHERE))
        if rng.random() < 0.3:
            failed = rng.random(len(week)) < log_uniform(rng, 0.005, 0.1)
            week = replace(week, status=np.where(failed, 404, week.status))
        yield kind, week


def _stored(city: City, service: Service, activities: list[Activity]) -> pa.Table:
    everyone = Activity.joined(activities)
    lat, lon = np.round(city.degrees(everyone.at), service.decimals)
    place_lat, place_lon = np.round(city.degrees(everyone.viewed), service.decimals)
    is_app = service.urls == "app"
    drawn = pd.DataFrame(
        {
            "user": np.repeat(np.arange(len(activities)), [len(week) for week in activities]),
            "time_s": everyone.time_s // service.clock_step_s * service.clock_step_s,
            "lat": lat,
            "lon": lon,
            "place_lat": place_lat,
            "place_lon": place_lon,
            "screen": everyone.action if is_app else Action.NEARBY.value,
            "item": everyone.item * is_app,
            "token": everyone.token * service.tokens,
            "status": everyone.status,
            "head": everyone.head,
            "referred": everyone.referred & service.referrers,
        }
    )
    with duckdb.connect() as database:
        database.register("drawn", drawn)
        return database.sql(
            _STORED,
            params={
                "monday": MONDAY,
                "paths": PATHS,
                "posted": [action.value for action in POSTED_ACTIONS],
                "image": Action.IMAGE.value,
                "urls": service.urls != "none",
                "places": service.places != "none",
                "statuses": bool(service.statuses),
            },
        ).to_arrow_table()


# Features only compare URLs and values with each other, so a hash stands in for the spelling.
_STORED = """
SELECT
    $monday + to_microseconds((time_s * 1e6)::BIGINT) AS time,
    user::VARCHAR AS user_id,
    lat,
    lon,
    if($places, place_lat, NULL) AS place_lat,
    if($places, place_lon, NULL) AS place_lon,
    if($urls, hash(screen, item, token, lat, lon, if($places, place_lat, 0)), NULL) AS url,
    if($urls, $paths[screen + 1], NULL) AS action,
    if($urls, if(screen = $image, 'image', 'page'), NULL) AS request_type,
    if($statuses, if(head, 'HEAD', if(list_contains($posted, screen), 'POST', 'GET')), NULL)
        AS method,
    if($statuses, status, NULL) AS status,
    if(referred, 'a page', NULL) AS referrer,
    list_filter(
        [
            {key: 'lat', value: if(lat IS NULL, NULL, hash(lat))},
            {key: 'cell', value: if(lat IS NULL, NULL, hash(round(lat, 2), round(lon, 2)))},
            {key: 'rnd', value: nullif(token, 0)::UBIGINT}
        ],
        lambda parameter: $urls AND parameter.value IS NOT NULL
    ) AS params
FROM drawn
"""
