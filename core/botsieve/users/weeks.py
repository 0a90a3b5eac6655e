"""Weeks start on Monday in the workspace's time zone, and belong to each month that they touch."""

from datetime import date, timedelta

from botsieve.workspace import Period, Snapshot

WEEK = timedelta(days=7)


def week_period(monday: date, zone: str) -> Period:
    """The instants of the week that starts on that day."""
    return Period.of_days(monday, monday + WEEK, zone)


def weeks_with_requests(snapshot: Snapshot) -> list[date]:
    """The Monday of each week in which anything was requested, oldest first."""
    weeks = snapshot.rows(
        """
        WITH quarter_hours AS (
            SELECT DISTINCT time_bucket(INTERVAL 15 MINUTE, time) AS time FROM requests
        )
        SELECT DISTINCT date_trunc('week', local(time))::DATE AS monday
        FROM quarter_hours ORDER BY monday
        """
    )
    return [monday for (monday,) in weeks]
