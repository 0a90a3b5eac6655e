"""Weeks start on Monday in the workspace's time zone, and belong to each month that they touch."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta

from duckdb import DuckDBPyConnection

from botsieve.workspace import Period, Snapshot
from botsieve.workspace.period import ALWAYS, QUARTER_HOUR, first_day, local_time

WEEK = timedelta(days=7)


def week_period(monday: date, zone: str) -> Period:
    """The instants of the week that starts on that day."""
    return Period.of_days(monday, monday + WEEK, zone)


def weeks_touching(month: str | None) -> str:
    """The condition on `period_start`. It binds no parameter, so queries can be nested freely."""
    if month is None:
        return "true"
    first, last = mondays_of(month)
    return f"period_start BETWEEN DATE '{first}' AND DATE '{last}'"


def mondays_of(month: str) -> tuple[date, date]:
    """The Mondays of the first and the last week that touch the month."""
    first = first_day(month)
    last = (first + timedelta(days=31)).replace(day=1) - timedelta(days=1)
    return monday_of(first), monday_of(last)


def weeks_with_requests(snapshot: Snapshot) -> list[date]:
    """The Monday of each week in which anything was requested, oldest first."""
    query = f"SELECT DISTINCT {QUARTER_HOUR} FROM requests WHERE time >= $start AND time < $end"
    quarter_hours = snapshot.scan("requests", ALWAYS, query)[0].to_pylist()
    return _mondays(quarter_hours, snapshot.site.time_zone)


def mondays_in(cursor: DuckDBPyConnection, zone: str) -> list[date]:
    """The same for any cursor's `requests`."""
    quarter_hours = cursor.execute(f"SELECT DISTINCT {QUARTER_HOUR} FROM requests").fetchall()
    return _mondays((time for (time,) in quarter_hours), zone)


def _mondays(times: Iterable[datetime], zone: str) -> list[date]:
    return sorted({monday_of(local_time(time, zone).date()) for time in times})


def monday_of(day: date) -> date:
    return day - timedelta(days=day.weekday())
