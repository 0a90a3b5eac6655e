"""The users who wait for a decision, and the search for any other."""

from datetime import date
from functools import lru_cache

import pandas as pd

from botsieve.ingest.fields.addresses import canonical_address
from botsieve.review.lists import allow_list, deny_list
from botsieve.users.weeks import weeks_touching
from botsieve.wording import counted
from botsieve.workspace import Snapshot
from botsieve.workspace.period import QUARTER_HOUR, midnight

STATUSES = ("open", "confirmed", "cleared", "allowed")
"""`open` is flagged or on the deny list, and not decided. `allowed` is on the allow list too."""


@lru_cache(maxsize=4)
def queued_weeks(snapshot: Snapshot, month: str) -> pd.DataFrame:
    """The flagged, denied and decided user weeks that touch the month, the highest score first.

    Has `user_id`, `week`, `status`, `score`, `pattern`, `top_reason`, `requests`, `ip`,
    `country`, `own_score`, and the `group_id` or the `stretch_start` and `stretch_end` (UTC) that
    the week is flagged for. Other users are never read into memory. The frame is shared: do not
    change it.
    """
    deny = deny_list(snapshot)
    weeks = snapshot.frame(
        f"""
        WITH scored AS (
            SELECT user_id, period_start, score, flagged, pattern, top_reason, requests, ip,
                country, own_score, group_id, stretch[1] AS stretch_start,
                stretch[-1] AS stretch_end
            FROM user_scores WHERE {weeks_touching(month)}
        ),
        decided AS (
            SELECT user_id, period_start, verdict
            FROM user_verdicts WHERE {weeks_touching(month)}
        )
        SELECT * REPLACE (coalesce(flagged, false) AS flagged)
        FROM scored FULL JOIN decided USING (user_id, period_start)
        WHERE flagged OR verdict IS NOT NULL
            OR user_id IN (SELECT unnest($denied::VARCHAR[]))
            OR ip IN (SELECT unnest($denied::VARCHAR[]))
        ORDER BY score DESC, group_id, requests DESC, user_id, period_start
        """,
        denied=[entry.value for entry in deny.entries if entry.scope in ("user", "address")],
    )
    weeks["group_id"] = weeks["group_id"].astype("str")
    weeks["week"] = weeks.pop("period_start").dt.date
    sources = _as_sources(snapshot, weeks)
    denied = deny.match(sources) > 0
    status = pd.Series("open", index=weeks.index).mask(
        allow_list(snapshot).match(sources) > 0, "allowed"
    )
    weeks["status"] = (
        weeks["verdict"].map({"spam": "confirmed", "ham": "cleared"}).astype("str").fillna(status)
    )
    weeks["top_reason"] = (
        weeks["top_reason"].astype("str").mask(denied & ~weeks["flagged"], "On the deny list")
    )
    queued = weeks["flagged"] | denied | weeks["verdict"].notna()
    return weeks[queued].drop(columns=["flagged", "verdict"]).reset_index(drop=True)


def user_queue(snapshot: Snapshot, month: str, status: str = "open") -> pd.DataFrame:
    """One row for each user with weeks of this status: the highest scored, and how many `weeks`.

    A group is one suspect. Its row is that of its first member, with the `requests` of all its
    ids that have the status. `suspect` names either, and `flagged_as` says which it is.
    """
    weeks = queued_weeks(snapshot, month)
    weeks = weeks[weeks["status"] == status]
    suspects = _suspects(weeks)
    same, grouped = weeks.groupby(suspects), weeks["group_id"].notna()
    rows = same["week"].transform("size")
    parts = pd.Series("Stretch", weeks.index).where(weeks["stretch_start"].notna(), "Week")
    queue = weeks.assign(
        weeks=rows.mask(grouped, 1),
        requests=weeks["requests"].mask(grouped, same["requests"].transform("sum")),
        suspect=weeks["user_id"].mask(grouped, "Group " + weeks["group_id"]),
        flagged_as=parts.mask(grouped, rows.map(lambda ids: f"Group, {counted(ids, 'id')}")),
    )
    return queue[~suspects.duplicated()].reset_index(drop=True)


def _suspects(weeks: pd.DataFrame) -> "pd.Series[str]":
    """A key that a group's weeks share, and else a user's. No user id can pass for a group's."""
    return ("group " + weeks["group_id"]).fillna("user " + weeks["user_id"].astype("str"))


def suspect_weeks(snapshot: Snapshot, month: str) -> pd.DataFrame:
    """The `user_id` and `week` of what counts as flagged traffic: open or confirmed."""
    weeks = queued_weeks(snapshot, month)
    return weeks.loc[weeks["status"].isin(["open", "confirmed"]), ["user_id", "week"]]


def next_suspect(
    snapshot: Snapshot, month: str, user_id: str, week: date
) -> tuple[str, date] | None:
    """The open user after this week in the queue, or else the first. A group counts as one.

    A week keeps its place once it is decided.
    """
    weeks = queued_weeks(snapshot, month)
    suspects, theirs = _suspects(weeks), weeks["user_id"] == user_id
    shown = theirs & (weeks["week"] == week)
    here = next(iter(weeks.index[shown]), -1)
    waiting = weeks[(weeks["status"] == "open") & ~theirs & ~suspects.isin(suspects[shown])]
    waiting = waiting[~suspects[waiting.index].duplicated()]
    others = pd.concat([waiting[waiting.index > here], waiting[waiting.index < here]])
    return next(zip(others["user_id"], others["week"], strict=True), None)


def scored_users(snapshot: Snapshot, month: str) -> int:
    query = f"SELECT count(DISTINCT user_id) FROM user_scores WHERE {weeks_touching(month)}"
    return int(snapshot.value(query))


def search_users(snapshot: Snapshot, text: str, limit: int = 200) -> pd.DataFrame:
    """The users of any month whose id holds the text, or who used it as their address.

    An exact id comes first. Each has the highest scored week, or else the newest, with the
    columns that describe a week in `user_queue`.
    """
    found = snapshot.frame(
        f"""
        WITH quarter_hours AS (
            SELECT user_id, {QUARTER_HOUR} AS time, count(*) AS requests,
                min(ip) AS ip, min(country) AS country
            FROM requests
            WHERE user_id IN (
                SELECT DISTINCT user_id FROM requests
                WHERE contains(lower(user_id), lower($text)) OR user_id = $user OR ip = $address
                ORDER BY user_id <> $text, length(user_id), user_id LIMIT $limit
            )
            GROUP BY ALL
        ),
        active AS (
            SELECT user_id, date_trunc('week', local(time))::DATE AS period_start,
                sum(requests)::BIGINT AS requests,
                mode(ip ORDER BY ip) AS ip, mode(country ORDER BY country) AS country
            FROM quarter_hours GROUP BY ALL
        )
        SELECT user_id, period_start AS week, score, pattern, top_reason,
            active.requests, active.ip, active.country
        FROM active LEFT JOIN user_scores USING (user_id, period_start)
        QUALIFY row_number() OVER (PARTITION BY user_id ORDER BY score DESC, week DESC) = 1
        ORDER BY user_id <> $text, score DESC, user_id
        """,
        text=text.strip(),
        user=snapshot.as_stored(text.strip()),
        address=snapshot.as_stored(canonical_address(text) or ""),
        limit=limit,
    )
    return found.assign(week=found["week"].dt.date)


def _as_sources(snapshot: Snapshot, weeks: pd.DataFrame) -> pd.DataFrame:
    """The weeks as the lists see traffic: from the usual address, at the start of the week."""
    listed = [int(entry.value) for entry in allow_list(snapshot).entries if entry.scope == "asn"]
    networks: dict[str, int] = {}
    if listed:
        networks = dict(
            snapshot.rows(
                "SELECT DISTINCT ip, asn FROM requests SEMI JOIN queued USING (ip) "
                "WHERE asn IN $listed",
                queued=weeks[["ip"]].astype("str"),
                listed=listed,
            )
        )
    starts = {week: midnight(week, snapshot.site.time_zone) for week in weeks["week"].unique()}
    return weeks[["user_id", "ip"]].assign(
        time=pd.to_datetime(weeks["week"].map(starts)), asn=weeks["ip"].map(networks)
    )
