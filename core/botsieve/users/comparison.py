"""An ordinary user to hold a suspect against."""

from datetime import date

from botsieve.users.weeks import week_period
from botsieve.workspace import Snapshot

_CANDIDATES = 50


def ordinary_user(snapshot: Snapshot, user_id: str, week: date) -> str | None:
    """Another user of that week who is about as busy, from the same region where there is one.

    They are among the lower-scored half of the unflagged, so as not to be a crawler that was
    missed, and nobody has called them a crawler. None if the week has no such user or no scores.
    """
    found: str | None = snapshot.value(
        """
        WITH week AS (
            SELECT user_id, score, flagged, requests, lat, lon
            FROM user_scores WHERE period_start = $week
        ),
        suspect AS (FROM week WHERE user_id = $user),
        unflagged AS (FROM week WHERE NOT flagged AND user_id <> $user),
        candidates AS (
            SELECT other.user_id,
                -- Another region weighs as much as three times the requests.
                abs(log(3, other.requests / suspect.requests))
                + coalesce(abs(other.lat - suspect.lat) + abs(other.lon - suspect.lon) > 1, 0)::INT
                + 9 * ((other.lat IS NULL) <> (suspect.lat IS NULL))::INT AS unlikeness
            FROM unflagged AS other, suspect
            WHERE other.score <= (SELECT median(score) FROM unflagged)
            ORDER BY unlikeness, other.user_id LIMIT $candidates
        ),
        crawlers AS (
            SELECT user_id FROM user_verdicts WHERE verdict = 'spam'
            UNION
            SELECT user_id FROM requests SEMI JOIN candidates USING (user_id)
            WHERE time >= $start AND time < $end AND (crawler IS NOT NULL OR label = 1)
        )
        SELECT user_id FROM candidates ANTI JOIN crawlers USING (user_id)
        ORDER BY unlikeness, user_id LIMIT 1
        """,
        user=user_id,
        week=week,
        candidates=_CANDIDATES,
        **week_period(week, snapshot.site.time_zone).bounds,
    )
    return found
