"""Stretches of time: stored in UTC, named in the workspace's time zone."""

import calendar
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from botsieve.errors import BotsieveError


@dataclass(frozen=True)
class Period:
    """From `start` up to, but not including, `end`. Both are naive UTC, as times are stored."""

    start: datetime
    end: datetime

    @classmethod
    def of_days(cls, first: date, after_last: date, zone: str) -> "Period":
        return cls(midnight(first, zone), midnight(after_last, zone))

    @classmethod
    def of_month(cls, month: str, zone: str) -> "Period":
        first = first_day(month)
        return cls.of_days(first, (first + timedelta(days=31)).replace(day=1), zone)

    @property
    def bounds(self) -> dict[str, datetime]:
        """The parameters of `time >= $start AND time < $end`."""
        return {"start": self.start, "end": self.end}

    def widened(self, before: timedelta, after: timedelta) -> "Period":
        return Period(self.start - before, self.end + after)


ALWAYS = Period(datetime(1900, 1, 1), datetime(2200, 1, 1))

QUARTER_HOUR = "make_timestamp(epoch_us(time) // 900_000_000 * 900_000_000)"
"""SQL for the start of a row's quarter of an hour. Zones differ from UTC by whole quarters, so rows
can be counted by those, and only the counts be turned to local time, which is slow."""


def first_day(month: str) -> date:
    if not re.fullmatch(r"(19|20|21)\d\d-(0[1-9]|1[0-2])", month):
        raise BotsieveError(f"{month!r} is not a month. Write it as YYYY-MM, such as 2025-11.")
    return date.fromisoformat(f"{month}-01")


def days_of(month: str) -> tuple[date, date]:
    """Its first and its last."""
    first = first_day(month)
    return first, first.replace(day=calendar.monthrange(first.year, first.month)[1])


def midnight(day: date, zone: str) -> datetime:
    """The instant at which a local day begins."""
    return datetime.combine(day, time(), ZoneInfo(zone)).astimezone(UTC).replace(tzinfo=None)


def local_time(instant: datetime, zone: str) -> datetime:
    """What the wall clock showed at a stored instant."""
    return instant.replace(tzinfo=UTC).astimezone(ZoneInfo(zone)).replace(tzinfo=None)


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
