"""The clicks that a user of the request logs made.

A click is theirs if it carries their id. Otherwise it must name nobody else, and come from an
address that only they made requests from that week: a shared address proves nothing.
"""

from collections.abc import Iterable
from datetime import date

import pandas as pd

from botsieve.review.search import described
from botsieve.users.weeks import week_period
from botsieve.workspace import Snapshot, Workspace


def undecided_clicks(workspace: Workspace, user_id: str, weeks: Iterable[date]) -> pd.DataFrame:
    """Their clicks in these weeks that are neither decided nor removed, as `find_clicks` gives.

    Where a week was confirmed for a stretch, the clicks outside that may be the account's owner's.
    """
    snapshot = workspace.read()
    found = pd.concat(_during_the_crawl(snapshot, user_id, week) for week in weeks)
    clicks = described(workspace, found)
    return clicks[clicks["verdict"].isna() & (clicks["status"] != "removed")]


def click_searches(
    snapshot: Snapshot, user_id: str, week: date
) -> list[tuple[int, dict[str, str]]]:
    """For each month in which they clicked that week: how often, and a search that finds it.

    The search has `month`, and `user` or else the `ip` most clicked from.
    """
    searches = []
    for month, clicks in _clicks(snapshot, user_id, week).groupby("month"):
        by_id = (clicks["user_id"] == user_id).any()
        who = {"user": user_id} if by_id else {"ip": clicks["ip"].mode()[0]}
        searches.append((len(clicks), who | {"month": str(month)}))
    return searches


def _during_the_crawl(snapshot: Snapshot, user_id: str, week: date) -> pd.DataFrame:
    clicks = _clicks(snapshot, user_id, week)
    for first, last in snapshot.rows(
        """
        SELECT stretch_start, stretch_end
        FROM user_verdicts JOIN decided_users USING (decision_id, user_id, period_start)
        WHERE user_id = $user AND period_start = $week AND stretch_start IS NOT NULL
        """,
        user=user_id,
        week=week,
    ):
        clicks = clicks[clicks["time"].between(first, last)]
    return clicks


def _clicks(snapshot: Snapshot, user_id: str, week: date) -> pd.DataFrame:
    return snapshot.frame(
        """
        WITH week AS NOT MATERIALIZED (
            SELECT user_id, ip FROM requests WHERE time >= $start AND time < $end
        ),
        own_addresses AS (
            SELECT ip FROM week WHERE ip IN (SELECT ip FROM week WHERE user_id = $user)
            GROUP BY ip HAVING bool_and(user_id = $user)
        )
        SELECT click_id, time, month_of(time) AS month, user_id, ip FROM clicks
        WHERE time >= $start AND time < $end AND (
            user_id = $user
            -- A log that names no users knows them by address, whatever id their clicks carry.
            OR (ip IN (FROM own_addresses) AND (user_id IS NULL OR ip = $user))
        )
        """,
        user=user_id,
        **week_period(week, snapshot.site.time_zone).bounds,
    )
