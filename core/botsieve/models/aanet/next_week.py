"""The auxiliary task: from one week of a user, tell what they do in the next."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import pandas as pd

from botsieve.models.aanet.settings import AanetSettings
from botsieve.models.learners.fitting import FEWEST_OF_A_CLASS
from botsieve.workspace import Period, Snapshot

NO_SECOND_STAGE = (
    "AANet's second stage was left out. It needs a week that is followed by a whole one, with "
    f"{FEWEST_OF_A_CLASS} users who return and as many who do not."
)


@dataclass(frozen=True, eq=False)
class NextWeek:
    target: Literal["buys", "returns"]
    rows: pd.DataFrame
    """`source`, `time`, `buys`, `returns` and `days` active, without the well-behaved users."""


def next_week(snapshot: Snapshot, weeks: list[Period], settings: AanetSettings) -> NextWeek | None:
    """Who buys in the next week or, where too few do, who returns. None if neither can be learned.

    A week counts only if the next one is among `weeks`, and the log reaches its last day.
    """
    span = snapshot.span("requests")
    outcomes = [
        _outcomes(snapshot, week, following, settings)
        for week, following in pairwise(weeks)
        if span and week.end == following.start and _days_logged(following, span) > 6
    ]
    if not outcomes:
        return None
    rows = pd.concat(outcomes, ignore_index=True)
    for target in ("buys", "returns"):
        if FEWEST_OF_A_CLASS <= rows[target].sum() <= len(rows) - FEWEST_OF_A_CLASS:
            return NextWeek(target, rows)
    return None


def _days_logged(week: Period, log: Period) -> float:
    return (min(week.end, log.end) - week.start).total_seconds() / 86_400


def _outcomes(
    snapshot: Snapshot, week: Period, following: Period, settings: AanetSettings
) -> pd.DataFrame:
    return snapshot.frame(
        """
        WITH doubtful AS (
            SELECT user_id FROM requests WHERE time >= $start AND time < $end
            GROUP BY user_id
            HAVING count(*) > $at_most
                OR count(*) FILTER (list_contains($actions::VARCHAR[], action)) < $at_least
        ), afterwards AS (
            SELECT user_id, bool_or(action = $purchase) AS buys,
                count(DISTINCT local(time)::DATE) AS days
            FROM requests WHERE time >= $end AND time < $following_end GROUP BY user_id
        )
        SELECT user_id AS source, $start AS time, coalesce(buys, false) AS buys,
            days IS NOT NULL AS returns, coalesce(days, 0) AS days
        FROM doubtful LEFT JOIN afterwards USING (user_id) ORDER BY user_id
        """,
        actions=settings.well_behaved_actions,
        at_least=settings.well_behaved_at_least,
        at_most=settings.well_behaved_at_most,
        purchase=settings.purchase_action,
        following_end=following.end,
        **week.bounds,
    )
