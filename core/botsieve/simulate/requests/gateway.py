"""The gateway log of the app that the simulated site's visitors also use."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from botsieve.simulate.draws import Floats
from botsieve.simulate.requests.activity import PATHS, POSTED_ACTIONS, Action, Activity
from botsieve.simulate.requests.city import DAY, HOUR, SWEDISH_CITIES, WEEK, City, swedish_cities
from botsieve.simulate.requests.crawlers import crawl
from botsieve.simulate.requests.disguises import dealt_out
from botsieve.simulate.requests.people import app_use, check_ins, live, position_fixes, waking_times
from botsieve.simulate.requests.shapes import SHAPES

CRAWLER_SHARE = 0.06
HARD_PEOPLE_SHARE = 0.06
_FEWEST_USERS_FOR_DISGUISES = 100
_HARD_PEOPLE = ("dense phone", "courier", "tourist", "check-in fan", "traveller")
_IDENTITY = ["user_id", "ip", "user_agent", "asn", "host", "range", "country"]
_GEOHASH_DIGITS = np.array(list("0123456789bcdefghjkmnpqrstuvwxyz"))


def simulate_requests(
    clicks: pd.DataFrame, seed: int, users: int, difficulty: float = 0.4
) -> pd.DataFrame:
    """Requests by up to `users` visitors of a simulated click log, over its period, in Sweden.

    The busiest click bots are crawlers here, in the weeks of their clicks, and people are people.
    `label` is known for the months in which the clicks have been reviewed. `difficulty`, from 0
    to 1, is how hard the crawlers try to pass for people. With 100 users or more, the last whole
    week also has a crawl over 24 new ids, and one inside a person's account.
    """
    rng = np.random.default_rng([seed, users])
    cities = swedish_cities(rng)
    shares = np.array([share for *_, share in SWEDISH_CITIES.values()])
    clock = clicks["tidpunkt"].dt.tz_localize(None)
    first_day, end = clock.min().normalize(), clock.max().normalize() + pd.Timedelta(days=1)
    monday = first_day - pd.Timedelta(days=first_day.weekday())
    visitors = clicks.assign(time_s=(clock - monday).dt.total_seconds())
    tables = []
    for kind, own_clicks in _cast(rng, visitors, users):
        city = cities[rng.choice(len(cities), p=shares / shares.sum())]
        clicked_s = own_clicks["time_s"].to_numpy()
        if kind in SHAPES:
            activity = _crawler(rng, city, kind, clicked_s, difficulty)
        else:
            activity = _person(rng, city, kind, clicked_s, (end - monday).days)
        activity = activity.between((first_day - monday).days * DAY, (end - monday).days * DAY)
        table = _spelled_out(city, activity, monday).assign(**_identity(own_clicks))
        tables.append(table.assign(true_kind=kind, true_spam=kind in SHAPES))
    last_week = (end - monday).days // 7 - 1
    if users >= _FEWEST_USERS_FOR_DISGUISES and last_week > 0:
        start = monday + pd.Timedelta(weeks=last_week)
        tables += _disguised(np.random.default_rng([seed, users, 1]), cities, tables, start)
    return _as_logged(pd.concat(tables, ignore_index=True), clicks)


def _disguised(
    rng: Generator, cities: list[City], tables: list[pd.DataFrame], monday: pd.Timestamp
) -> list[pd.DataFrame]:
    """A split crawler at the first crawler's address, and a crawl in a busy commuter's week."""

    def run(city: City, shape: str, count: int, start_s: float) -> pd.DataFrame:
        time_s = start_s + np.cumsum(rng.uniform(20, 40, count))
        activity = replace(
            Activity.of(rng, time_s, Action.NEARBY), at=SHAPES[shape](rng, city, count)
        )
        return _spelled_out(city, activity, monday).assign(true_kind=shape, true_spam=True)

    def in_week(table: pd.DataFrame) -> int:
        return int(table["time"].between(monday, monday + pd.Timedelta(weeks=1)).sum())

    owner = max((t for t in tables if set(t["true_kind"]) == {"commuter"}), key=in_week).iloc[0]
    lat = float(owner["url"].partition("lat=")[2].partition("&")[0])
    home = min(cities, key=lambda city: abs(city.lat - lat))
    hidden = run(home, "hexagons", 90, 2 * DAY + 2 * HOUR).assign(**owner[_IDENTITY])
    split = run(cities[0], "grid search", 120, DAY + 14 * HOUR).assign(
        **tables[0].iloc[0][_IDENTITY]
    )
    ids = 900_000 + rng.choice(100_000, 24, replace=False)
    return [
        hidden,
        split.assign(user_id=[f"u{n}" for n in ids[dealt_out(rng, 120, 24, "in turn")]]),
    ]


def _cast(rng: Generator, clicks: pd.DataFrame, users: int) -> Iterator[tuple[str, pd.DataFrame]]:
    """Pair each chosen visitor's clicks with what the visitor is in the app."""
    visitor = clicks["user_id"].fillna(clicks["from_ip_int"].astype("str"))
    groups = clicks.groupby(visitor)
    tally = groups.agg(
        clicks=("true_spam", "size"), spam=("true_spam", "mean"), named=("user_id", "count")
    ).sort_values("clicks", ascending=False, kind="stable")
    bots = tally.index[tally["spam"] == 1][: max(1, round(users * CRAWLER_SHARE))]
    people = tally[tally["spam"] == 0].sort_values("named", ascending=False, kind="stable")
    chosen = rng.permutation(people.index[: users - len(bots)])
    hard = cycle(_HARD_PEOPLE)
    for bot, shape in zip(bots, cycle(SHAPES)):
        yield shape, groups.get_group(bot)
    for rank, person in enumerate(chosen):
        kind = next(hard) if rank < users * HARD_PEOPLE_SHARE else "commuter"
        yield kind, groups.get_group(person)


def _crawler(
    rng: Generator, city: City, shape: str, clicked_s: Floats, difficulty: float
) -> Activity:
    """A crawl in the week of the most clicks in each four, so that each month has its own."""
    by_week = pd.Series(clicked_s // WEEK).value_counts().sort_index()
    runs = []
    for week in by_week.groupby(by_week.index // 4).idxmax():
        run = crawl(rng, city, shape, int(rng.integers(150, 550)), difficulty, from_desk=False)
        runs.append(replace(run, time_s=run.time_s + week * WEEK))
    return Activity.joined(runs)


def _person(rng: Generator, city: City, kind: str, clicked_s: Floats, days: int) -> Activity:
    """Everyday use of the app, some of it just after a click, and for some a few busy days."""
    life = live(rng, city, "commuter", days)
    keenness = rng.lognormal(0, 0.6)
    starts_s = waking_times(rng, life.wake_s, days, rng.poisson(keenness * days / 7))
    starts_s = np.sort(np.append(starts_s, rng.choice(clicked_s, min(3, len(clicked_s))) + 20))
    usual = app_use(life, starts_s, 8, appetite=keenness * rng.lognormal(-0.3, 0.8))
    if kind == "commuter":
        return usual
    spell_days = 5 if kind in ("tourist", "check-in fan") else 2
    spell = live(rng, city, "commuter" if kind == "dense phone" else kind, spell_days)
    if spell_days == 5:
        busy = check_ins(spell, 1.0)
    else:
        when = "always" if kind == "dense phone" else "out"
        busy = position_fixes(spell, spell_days, 60 if kind != "traveller" else 120, when)
    start_s = clicked_s[-1] // WEEK * WEEK
    elsewhere = (usual.time_s < start_s) | (usual.time_s > start_s + (spell_days + 1) * DAY)
    return Activity.joined([usual.take(elsewhere), replace(busy, time_s=busy.time_s + start_s)])


def _identity(own_clicks: pd.DataFrame) -> dict[str, Any]:
    last = own_clicks.iloc[-1]
    ip = ".".join(map(str, int(last["from_ip_int"]).to_bytes(4, "big")))
    return {name: ip if name == "ip" else last[name] for name in _IDENTITY}


def _spelled_out(city: City, activity: Activity, monday: pd.Timestamp) -> pd.DataFrame:
    lat, lon = city.degrees(activity.at)
    place_lat, place_lon = city.degrees(activity.viewed)
    geohashes = _geohashes(lat, lon)
    urls = []
    for row, action in enumerate(activity.action):
        query = f"lat={lat[row]:.5f}&lon={lon[row]:.5f}&geohash={geohashes[row]}"
        if np.isfinite(place_lat[row]):
            query += f"&place_lat={place_lat[row]:.4f}&place_lon={place_lon[row]:.4f}"
        if action != Action.POSITION:
            query += f"&rnd={activity.token[row]}"
        urls.append(f"{PATHS[action].format(id=1000 + activity.item[row])}?{query}")
    return pd.DataFrame(
        {
            "time": monday + pd.to_timedelta(np.floor(activity.time_s), unit="s"),
            "url": pd.array(urls, dtype="str"),
            "method": np.where(np.isin(activity.action, POSTED_ACTIONS), "POST", "GET"),
            "status": activity.status,
        }
    )


def _geohashes(lat: Floats, lon: Floats) -> list[str]:
    """Six characters each: a cell of about a kilometre."""
    column = ((lon + 180) / 360 * 2**15).astype(np.int64)
    row = ((lat + 90) / 180 * 2**15).astype(np.int64)
    code = sum(
        (column >> bit & 1) << 2 * bit + 1 | (row >> bit & 1) << 2 * bit for bit in range(15)
    )
    digits = _GEOHASH_DIGITS[np.right_shift.outer(code, np.arange(25, -1, -5)) & 31]
    return ["".join(characters) for characters in digits]


def _as_logged(requests: pd.DataFrame, clicks: pd.DataFrame) -> pd.DataFrame:
    reviewed = clicks.loc[clicks["spam_removed_id"] > 0, "tidpunkt"].dt.strftime("%Y-%m").unique()
    known = requests["time"].dt.strftime("%Y-%m").isin(reviewed)
    summer_time = np.ones(len(requests), dtype=bool)
    time = requests["time"].dt.tz_localize(
        clicks["tidpunkt"].dt.tz, ambiguous=summer_time, nonexistent="shift_forward"
    )
    logged = requests.assign(
        time=time.dt.as_unit("us"),
        user_id=requests["user_id"].astype("str"),
        label=requests["true_spam"].astype("Int8").where(known),
        simulated=True,
    )
    columns = ["time", "user_id", "ip", "url", "method", "status", *_IDENTITY[2:], "label"]
    ordered = logged[[*columns, "simulated", "true_kind", "true_spam"]]
    return ordered.sort_values("time", kind="stable", ignore_index=True)
