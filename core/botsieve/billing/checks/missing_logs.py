"""Whether any of the month's logs seem to be missing."""

from datetime import datetime, timedelta
from itertools import groupby

from botsieve.billing.checks import Check
from botsieve.workspace import Snapshot
from botsieve.workspace.period import local_time, now

_MISSING_CLICKS = 20  # a silence in which this many were due is no accident
_HOUR = timedelta(hours=1)


def check_logs(snapshot: Snapshot, month: str) -> Check:
    title, period = "Logs", snapshot.period(month)
    zone = snapshot.site.time_zone
    gaps = tuple(
        f"From {local_time(start, zone):%Y-%m-%d %H:%M} to {local_time(end, zone):%Y-%m-%d %H:%M}"
        for start, end in silences(snapshot, month)
    )
    if now() < period.end:
        return Check(title, False, "The month is not over. Later clicks become adjustments.", gaps)
    if gaps:
        return Check(title, False, "Logs seem to be missing: these stretches have no clicks.", gaps)
    return Check(title, True, "No hours or days are missing.")


def silences(snapshot: Snapshot, month: str) -> list[tuple[datetime, datetime]]:
    """The stretches with no clicks that last a day, or that are usually busy."""
    period = snapshot.period(month)
    by_hour = """
        SELECT time_bucket(INTERVAL 1 HOUR, time, $start) AS hour, count(*) AS clicks
        FROM clicks WHERE time >= $start AND time < $end GROUP BY hour
    """
    hours = snapshot.rows(
        """
        WITH hours AS (
            SELECT hour, coalesce(clicks, 0) AS clicks, local(hour) AS wall
            FROM range($start, $end, INTERVAL 1 HOUR) AS all_hours(hour)
            LEFT JOIN counted USING (hour)
        ), days AS (
            SELECT *, sum(clicks) OVER (PARTITION BY wall::DATE) AS that_day FROM hours
        )
        SELECT hour, clicks,
            coalesce(median(clicks) FILTER (that_day > 0) OVER (PARTITION BY hour(wall)), 0)
        FROM days ORDER BY hour
        """,
        counted=snapshot.scan("clicks", period, by_hour),
        **period.bounds,
    )
    runs = [list(run) for busy, run in groupby(hours, key=lambda hour: hour[1] > 0) if not busy]
    return [
        (run[0][0], run[-1][0] + _HOUR)
        for run in runs
        if len(run) >= 24 or sum(usual for _, _, usual in run) >= _MISSING_CLICKS
    ]
