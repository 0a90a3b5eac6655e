"""The world's calendar, hour by hour in local time, and the rhythm of people's days."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator

from botsieve.simulate.draws import Floats, Ints, Lottery
from botsieve.simulate.world import TIME_ZONE, World

HOUR_S = 3_600
DAY_S = 24 * HOUR_S

# Relative traffic from 00:00 to 23:00, and from Monday to Sunday.
_WORKDAY = np.ravel(
    [
        [24, 12, 7, 5, 6, 11, 23, 41, 58, 72, 82, 87],
        [90, 88, 86, 85, 86, 89, 95, 106, 118, 116, 90, 51],
    ]
)
_WEEKEND = np.ravel(
    [
        [34, 19, 10, 6, 5, 7, 14, 33, 62, 88, 101, 103],
        [99, 95, 93, 93, 95, 95, 95, 100, 107, 105, 84, 52],
    ]
)
_WEEK = np.array([1.12, 1.05, 1.01, 0.98, 0.88, 0.85, 1.11])
_PAYDAY = 25


@dataclass(frozen=True)
class Month:
    """A calendar month. Its arrays have one entry for each hour, so clock changes are right."""

    number: int
    """Counted from 1 at the world's start."""
    reviewed: bool
    start_s: int
    end_s: int
    hour: Ints
    weekday: Ints
    day: Ints
    days_after_black_friday: Ints

    @property
    def bustle(self) -> Floats:
        """How busy people are in each hour, with a mean of 1."""
        shape = np.where(self.weekday < 5, _WORKDAY[self.hour], _WEEKEND[self.hour])
        busy = shape * _WEEK[self.weekday] * np.where(self.day >= _PAYDAY, 1.1, 1.0)
        return np.asarray(busy / busy.mean())

    @property
    def office_hours(self) -> Ints:
        """1 from 08:00 to 17:00 on workdays, otherwise 0."""
        return np.asarray((self.weekday < 5) & (self.hour >= 8) & (self.hour < 17), dtype=int)

    def hour_at(self, time_s: Floats) -> Ints:
        """Return the positions in the hourly arrays of these Unix times."""
        return ((time_s - self.start_s) // HOUR_S).astype(int)

    def draw_times(self, rng: Generator, hourly_weights: Floats | Ints, count: int) -> Floats:
        """Draw Unix times, in seconds."""
        hours = Lottery(hourly_weights).draw(rng, count)
        return self.start_s + (hours + rng.random(count)) * HOUR_S

    def draw_stretch(self, rng: Generator, days: float) -> Ints:
        """Return 1 for the hours of a random stretch of so many days, and 0 for the others."""
        hours = np.arange(len(self.hour))
        length = int(np.clip(days * 24, 1, len(hours)))
        first = rng.integers(len(hours) - length + 1)
        return np.asarray((hours >= first) & (hours < first + length), dtype=int)


def months_of(world: World) -> list[Month]:
    """Return the world's months in order."""
    edges = pd.date_range(world.start, periods=world.months + 1, freq="MS", tz=TIME_ZONE)
    months = []
    for number in range(1, world.months + 1):
        start, end = edges[number - 1], edges[number]
        hours = pd.date_range(start, end, freq="h", inclusive="left")
        thanksgiving = pd.date_range(f"{start.year}-11-01", periods=1, freq="WOM-4THU")[0]
        months.append(
            Month(
                number=number,
                reviewed=number <= world.months - world.unreviewed_months,
                start_s=int(start.timestamp()),
                end_s=int(end.timestamp()),
                hour=hours.hour.to_numpy(),
                weekday=hours.day_of_week.to_numpy(),
                day=hours.day.to_numpy(),
                days_after_black_friday=hours.day_of_year.to_numpy() - thanksgiving.day_of_year - 1,
            )
        )
    return months
