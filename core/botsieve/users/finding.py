"""Which trail to open: from a click, from a link, or from a name that the analyst types."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

import pandas as pd

from botsieve.workspace import Period, Snapshot

# Addresses change hands, so a request says little about who held one on another day.
SAME_VISIT = timedelta(hours=24)


@dataclass(frozen=True)
class Match:
    user_id: str
    week: date
    users_at_address: int = 0
    """How many used the address around that time. 0 where the user was found by id."""


def find_trail(
    snapshot: Snapshot, user_id: str | None, ip: str | None, around: datetime | None
) -> Match | None:
    """The user and week of the request nearest to a UTC time, else of the newest request.

    It looks by user id first, and then by address.
    """
    if around is None:
        return _nearest(snapshot, user_id, ip, datetime(2100, 1, 1), timedelta(days=200 * 365))
    return _nearest(snapshot, user_id, ip, around, SAME_VISIT)


def _nearest(
    snapshot: Snapshot, user_id: str | None, ip: str | None, around: datetime, reach: timedelta
) -> Match | None:
    if user_id and (
        week := snapshot.value(
            """
            SELECT date_trunc('week', local(arg_min(time, abs(epoch(time - $around)))))::DATE
            FROM requests WHERE user_id = $user_id
            """,
            user_id=user_id,
            around=around,
        )
    ):
        return Match(user_id, week)
    if not ip:
        return None
    found = snapshot.rows(
        """
        SELECT user_id, date_trunc('week', local(time))::DATE, count(DISTINCT user_id) OVER ()
        FROM requests
        WHERE ip = $ip AND time >= $start AND time < $end
        ORDER BY abs(epoch(time - $around)), user_id
        LIMIT 1
        """,
        ip=ip,
        around=around,
        **Period(around, around).widened(reach, reach).bounds,
    )
    return Match(*found[0]) if found else None


def user_weeks(snapshot: Snapshot, user_id: str) -> pd.DataFrame:
    """Each week in which the user made requests, newest first, indexed by its Monday.

    `score`, `pattern` and `top_reason` are empty where the week has not been scored.
    """
    weeks = snapshot.frame(
        """
        WITH active AS (
            SELECT date_trunc('week', local(time))::DATE AS period_start, count(*) AS requests
            FROM requests WHERE user_id = $user_id GROUP BY ALL
        ),
        scored AS (FROM user_scores WHERE user_id = $user_id)
        SELECT period_start, active.requests, score, coalesce(flagged, false) AS flagged, pattern,
            top_reason
        FROM active LEFT JOIN scored USING (period_start)
        ORDER BY period_start DESC
        """,
        user_id=user_id,
    )
    return weeks.set_index(weeks.pop("period_start").dt.date)
