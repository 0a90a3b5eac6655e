"""Which trail to open: from a click, from a link, or from a name that the analyst types."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta

import pandas as pd

from botsieve.errors import BotsieveError
from botsieve.ingest.fields.addresses import canonical_address
from botsieve.users.weeks import monday_of, week_period
from botsieve.workspace import Snapshot
from botsieve.workspace.period import ALWAYS, local_time

# Addresses change hands, so a request says little about who held one on another day.
SAME_VISIT = timedelta(hours=24)


@dataclass(frozen=True)
class Match:
    user_id: str
    week: date
    users_at_address: int = 0
    """How many used the address around that time. 0 where the user was found by id."""
    instead_of: date | None = None
    """The week that a link asked for, where the user made no requests in it."""


def find_trail(
    snapshot: Snapshot, user_id: str | None, ip: str | None, around: datetime | None
) -> Match | None:
    """The user and week of the request nearest to a UTC time, else of the newest request.

    It looks by user id first, and then by address.
    """
    reach = SAME_VISIT if around else ALWAYS.end - ALWAYS.start
    around = around or ALWAYS.end
    if (user_id := snapshot.as_stored(user_id or "")) and (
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
        WHERE ip = $ip AND time BETWEEN $around - $reach::INTERVAL AND $around + $reach::INTERVAL
        ORDER BY abs(epoch(time - $around)), user_id
        LIMIT 1
        """,
        ip=snapshot.as_stored(canonical_address(ip) or ""),
        around=around,
        reach=reach,
    )
    return Match(*found[0]) if found else None


def linked_trail(snapshot: Snapshot, link: Mapping[str, str]) -> Match | None:
    """The trail that a link names: by `user` or `ip`, and by a day of the `week` or a time `at`."""
    zone = snapshot.site.time_zone
    try:
        around = _linked_time(link, zone)
        asked = monday_of(local_time(around, zone).date()) if around else None
    except (ValueError, OverflowError) as error:
        raise BotsieveError(
            "The time in this link cannot be read. Write it as week=2025-11-03 or "
            "at=2025-11-03T14:30:00Z."
        ) from error
    match = find_trail(snapshot, link.get("user"), link.get("ip"), around)
    if match and asked not in (None, match.week) and not match.users_at_address:
        return replace(match, instead_of=asked)
    return match


def _linked_time(link: Mapping[str, str], zone: str) -> datetime | None:
    if link.get("week"):
        day = datetime.fromisoformat(link["week"]).date()
        week = week_period(monday_of(day), zone)
        return week.start + (week.end - week.start) / 2
    if link.get("at"):
        at = datetime.fromisoformat(link["at"])
        return at.astimezone(UTC).replace(tzinfo=None) if at.tzinfo else at
    return None


def user_weeks(snapshot: Snapshot, user_id: str) -> pd.DataFrame:
    """Each week in which the user made requests, newest first, indexed by its Monday.

    Has `score`, `own_score`, `flagged`, `pattern`, `group_id` and `verdict`, which are empty until
    scored or decided.
    """
    weeks = snapshot.frame(
        """
        WITH active AS (
            SELECT DISTINCT date_trunc('week', local(time))::DATE AS period_start
            FROM requests WHERE user_id = $user_id
        ),
        scored AS (
            SELECT period_start, score, own_score, flagged, pattern, group_id
            FROM user_scores WHERE user_id = $user_id
        ),
        decided AS (SELECT period_start, verdict FROM user_verdicts WHERE user_id = $user_id)
        SELECT * REPLACE (coalesce(flagged, false) AS flagged)
        FROM active LEFT JOIN scored USING (period_start) LEFT JOIN decided USING (period_start)
        ORDER BY period_start DESC
        """,
        user_id=user_id,
    )
    return weeks.set_index(weeks.pop("period_start").dt.date)
