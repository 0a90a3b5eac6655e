"""Weeks start on Monday in the workspace's time zone, and belong to each month that they touch."""

from datetime import date, timedelta

from duckdb import DuckDBPyConnection

from botsieve.workspace import Period, Snapshot
from botsieve.workspace.period import local_time

WEEK = timedelta(days=7)


def week_period(monday: date, zone: str) -> Period:
    """The instants of the week that starts on that day."""
    return Period.of_days(monday, monday + WEEK, zone)


def weeks_with_requests(snapshot: Snapshot) -> list[date]:
    """The Monday of each week in which anything was requested, oldest first."""
    with snapshot.cursor() as cursor:
        return mondays_in(cursor, snapshot.site.time_zone)


def mondays_in(cursor: DuckDBPyConnection, zone: str) -> list[date]:
    """The same for any cursor's `requests`."""
    # Zones differ from UTC by quarters of an hour, so none of these lies in two weeks.
    quarter_hours = cursor.execute(
        "SELECT DISTINCT time_bucket(INTERVAL 15 MINUTE, time::TIMESTAMP) FROM requests"
    ).fetchall()
    return sorted({monday_of(local_time(time, zone).date()) for (time,) in quarter_hours})


def monday_of(day: date) -> date:
    return day - timedelta(days=day.weekday())
