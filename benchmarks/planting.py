"""Simulated crawlers and crowds, planted in a log of people. All have only user, time and place."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks import strangers
from botsieve.models.users.starter import BUSY_REQUESTS
from botsieve.simulate.draws import log_uniform
from botsieve.simulate.requests.city import KM_PER_DEGREE, WEEK, City, random_city
from botsieve.simulate.requests.crawlers import crawl
from botsieve.simulate.requests.crowds import CROWDS, crowd
from botsieve.simulate.requests.disguises import DEALINGS, dealt_out

COLUMNS = ["user_id", "time", "lat", "lon"]
REQUESTS_AN_ID = 5


def read_people(file: Path) -> pd.DataFrame:
    people = pd.read_csv(file, dtype={"user_id": "str"}, parse_dates=["utc_time"])
    return people.rename(columns={"utc_time": "time"})[COLUMNS]


def mondays_of(times: "pd.Series[pd.Timestamp]") -> "pd.Series[pd.Timestamp]":
    return times.dt.normalize() - pd.to_timedelta(times.dt.weekday, unit="D")


def real_city(rng: Generator, people: pd.DataFrame) -> City:
    venues = people.groupby(["lat", "lon"]).size().reset_index(name="visits")
    lat, lon = venues["lat"].median(), venues["lon"].median()
    east = (venues["lon"].to_numpy() - lon) * np.cos(np.radians(lat))
    points = KM_PER_DEGREE * (east + 1j * (venues["lat"].to_numpy() - lat))
    return replace(
        random_city(rng),
        lat=lat,
        lon=lon,
        radius_km=float(np.quantile(np.abs(points), 0.8)),
        venues=points,
        popularity=venues["visits"].to_numpy(float),
    )


@dataclass(frozen=True)
class Planter:
    """Each of its tables has `COLUMNS`, and a `plant` and `kind` that say what the rows are."""

    rng: Generator
    people: pd.DataFrame
    city: City

    @classmethod
    def among(cls, people: pd.DataFrame, seed: int) -> "Planter":
        rng = np.random.default_rng([seed, len(people)])
        return cls(rng, people.assign(monday=mondays_of(people["time"])), real_city(rng, people))

    def split(
        self, shapes: Iterable[str], each: int, dealings: Iterable[str] = DEALINGS
    ) -> Iterator[pd.DataFrame]:
        """Crawls over 8 to 100 new ids. A week is drawn as often as it has requests."""
        for shape, dealing, number in product(shapes, dealings, range(each)):
            ids, plant = int(self.rng.integers(8, 101)), f"{shape} {dealing} {number}"
            rows = self._crawl(shape, ids * REQUESTS_AN_ID, self._busy_monday())
            who = dealt_out(self.rng, len(rows), max(8, len(rows) // REQUESTS_AN_ID), dealing)
            names = [f"{plant} id {each}" for each in who]
            yield rows.assign(user_id=names, plant=plant, kind=shape, dealing=dealing)

    def hidden(self, shapes: Iterable[str], each: int) -> Iterator[pd.DataFrame]:
        """Crawls of 40 to 500 requests, each in another week of a person who is busy in it."""
        sizes = self.people.groupby(["user_id", "monday"]).size()
        hosts = sizes.index[sizes >= BUSY_REQUESTS]
        chosen = hosts[self.rng.permutation(len(hosts))]
        for (user_id, monday), (number, shape) in zip(
            chosen, product(range(each), shapes), strict=False
        ):
            rows = self._crawl(shape, int(log_uniform(self.rng, 40, 500)), monday)
            yield rows.assign(user_id=user_id, plant=f"{shape} hidden {number}", kind=shape)

    def crowds(self, each: int) -> Iterator[pd.DataFrame]:
        for kind, number in product(CROWDS, range(each)):
            rows, plant = crowd(self.rng, self.city, kind), f"{kind} {number}"
            names = f"{plant} id " + rows.pop("person").astype("str")
            yield _dated(rows, self._busy_monday()).assign(user_id=names, plant=plant, kind=kind)

    def _busy_monday(self) -> pd.Timestamp:
        return pd.Timestamp(self.people["monday"].iloc[self.rng.integers(len(self.people))])

    def _crawl(self, shape: str, count: int, monday: pd.Timestamp) -> pd.DataFrame:
        """By the simulator at any difficulty, or by the strangers' code, which names its own."""
        if shape in strangers.CRAWLERS:
            dice = Random(int(self.rng.integers(2**32)))
            fixes = strangers.crawl(dice, strangers.CRAWLERS[shape], count)
            time_s, at = map(np.array, zip(*fixes, strict=True))
        else:
            week = crawl(self.rng, self.city, shape, count, self.rng.random(), from_desk=False)
            time_s, at = week.time_s, week.at
        lat, lon = self.city.degrees(at)
        return _dated(pd.DataFrame({"time_s": time_s, "lat": lat, "lon": lon}), monday)


def _dated(rows: pd.DataFrame, monday: pd.Timestamp) -> pd.DataFrame:
    rows = rows[rows["time_s"] < WEEK].round({"lat": 6, "lon": 6})
    return rows.assign(time=monday + pd.to_timedelta(np.floor(rows.pop("time_s")), unit="s"))
