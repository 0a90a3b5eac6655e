"""What has been decided before."""

from collections.abc import Iterable
from datetime import date

import pandas as pd

from botsieve.workspace import Snapshot, Workspace


def last_decision_id(snapshot: Snapshot) -> int:
    """Take it with what is put on screen, and pass it as `seen` when that is decided."""
    return int(snapshot.value("SELECT coalesce(max(decision_id), 0) FROM decisions"))


def last_decision_on(clicks: pd.DataFrame) -> int:
    """As `last_decision_id`, from the rows of clicks that are put on screen."""
    return int(clicks["decision_id"].fillna(0).max()) if len(clicks) else 0


def all_decisions(snapshot: Snapshot) -> pd.DataFrame:
    """Every decision and undo without its evidence, oldest first."""
    return snapshot.frame("SELECT * EXCLUDE (evidence) FROM decisions ORDER BY decision_id")


def verdicts_on_clicks(snapshot: Snapshot, clicks: pd.DataFrame) -> pd.DataFrame:
    """The rows of `click_verdicts` for each `click_id` and `time`."""
    return snapshot.frame(
        """
        FROM (FROM click_verdicts WHERE time BETWEEN $first AND $last)
        SEMI JOIN chosen USING (click_id)
        """,
        chosen=clicks[["click_id"]],
        first=clicks["time"].min(),
        last=clicks["time"].max(),
    )


def verdicts_on_weeks(
    snapshot: Snapshot, user_id: str | list[str], mondays: list[date]
) -> pd.DataFrame:
    """The rows of `user_verdicts` for these weeks of a user, or of several."""
    return snapshot.frame(
        "FROM user_verdicts WHERE user_id IN $users AND period_start IN $mondays",
        users=[user_id] if isinstance(user_id, str) else user_id,
        mondays=mondays,
    )


def history(
    workspace: Workspace,
    *,
    ips: Iterable[str] = (),
    user_id: str | None = None,
    user_ids: Iterable[str] = (),
    sources: Iterable[str] = (),
    month: str | None = None,
    decision_id: int | None = None,
) -> pd.DataFrame:
    """The decisions on any of these addresses, this user, these sources or this month, or one.

    `sources` are the queue's `source_id`s, and `user_ids` ask for decisions on weeks alone. The
    newest decision comes first.

    Has `decision_id`, `decided_at` (local time), `decided_by`, `verdict`, `method`, `kind`,
    `subject`, `reason`, `facts` and `reasons` (the evidence: a line and a list), `model_id`,
    `undone_by`, and the whole decision's `clicks` and `all_weeks`.

    The rest is of its share, where addresses, a user or sources were asked for: `own_clicks` or
    `weeks`, their `months`, how many of them were `decided_later`, and how many of those were
    `overruled`, with the names in `overruled_by`.
    """
    snapshot = workspace.read()
    period = snapshot.period(month)
    return snapshot.frame(
        """
        WITH whole AS (
            SELECT decision_id FROM decisions
            WHERE decision_id = $id OR ($by_month AND last_time >= $start AND first_time < $end)
        ),
        own_clicks AS MATERIALIZED (
            SELECT decision_id, click_id, time FROM decided_clicks
            WHERE decision_id IN (FROM whole) OR user_id = $user
                OR ip IN (SELECT unnest($ips::VARCHAR[]))
                OR case_id IN (SELECT unnest($sources::VARCHAR[]))
        ),
        own_weeks AS (
            FROM decided_users
            WHERE decision_id IN (FROM whole) OR user_id = $user
                OR user_id IN (SELECT unnest($users::VARCHAR[]))
        ),
        sizes AS (SELECT decision_id, count(*) AS all_weeks FROM decided_users GROUP BY ALL),
        shares AS (
            SELECT decision_id, count(*) AS own_clicks, 0 AS weeks,
                month_of(min(time)) AS first_month, month_of(max(time)) AS last_month
            FROM own_clicks GROUP BY decision_id
            UNION ALL
            SELECT decision_id, 0, count(*),
                strftime(min(period_start), '%Y-%m'), strftime(max(period_start), '%Y-%m')
            FROM own_weeks GROUP BY decision_id
        ),
        followed AS (
            SELECT own.decision_id, click_id AS item, later.decision_id AS later_id
            FROM own_clicks AS own JOIN decided_clicks AS later USING (click_id, time)
            WHERE later.decision_id > own.decision_id
            UNION ALL
            SELECT own.decision_id, period_start || user_id, later.decision_id
            FROM own_weeks AS own JOIN decided_users AS later USING (user_id, period_start)
            WHERE later.decision_id > own.decision_id
        ),
        since AS (
            SELECT followed.decision_id, count(DISTINCT item) AS decided_later,
                count(DISTINCT item) FILTER (later.verdict <> own.verdict) AS overruled,
                string_agg(DISTINCT later.decided_by, ', ' ORDER BY later.decided_by)
                    FILTER (later.verdict <> own.verdict) AS overruled_by
            FROM followed JOIN decisions AS own USING (decision_id)
            JOIN live_decisions AS later ON later.decision_id = later_id
            GROUP BY followed.decision_id
        ),
        undone AS (SELECT undoes AS decision_id, decided_by AS undone_by FROM decisions)
        SELECT decision_id, local(decided_at) AS decided_at, decided_by, verdict, method, kind,
            subject, reason, coalesce(evidence ->> '$.reasons[*]', []) AS reasons, model_id,
            evidence ->> '$.facts' AS facts,
            concat_ws(
                ' to ',
                coalesce(first_month, month_of(first_time)),
                nullif(last_month, first_month)
            ) AS months,
            clicks, coalesce(own_clicks, clicks) AS own_clicks, coalesce(weeks, 0) AS weeks,
            coalesce(all_weeks, 0) AS all_weeks,
            undone_by, coalesce(decided_later, 0) AS decided_later,
            coalesce(overruled, 0) AS overruled, overruled_by
        FROM decisions LEFT JOIN shares USING (decision_id) LEFT JOIN since USING (decision_id)
        LEFT JOIN undone USING (decision_id) LEFT JOIN sizes USING (decision_id)
        WHERE shares.decision_id IS NOT NULL OR decision_id IN (FROM whole)
        ORDER BY decision_id DESC
        """,
        ips=list(ips),
        user=user_id,
        users=list(user_ids),
        sources=list(sources),
        by_month=month is not None,
        id=decision_id,
        **period.bounds,
    )
