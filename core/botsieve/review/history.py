"""What has been decided before."""

from collections.abc import Iterable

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


def history(
    workspace: Workspace,
    *,
    ips: Iterable[str] = (),
    user_id: str | None = None,
    sources: Iterable[str] = (),
    month: str | None = None,
) -> pd.DataFrame:
    """The decisions on any of these addresses, this user, these sources or this month.

    `sources` are the queue's `source_id`s. The newest decision comes first.

    Has `decision_id`, `decided_at` (local time), `decided_by`, `verdict`, `method`, `kind`,
    `subject`, `reason`, `facts` and `reasons` (the evidence: a line and a list), `model_id`,
    `months`, the whole decision's `clicks` and `weeks`, and `undone_by`.
    """
    snapshot = workspace.read()
    period = snapshot.period(month)
    return snapshot.frame(
        """
        WITH wanted AS (
            SELECT decision_id FROM decided_clicks WHERE ip IN (SELECT unnest($ips::VARCHAR[]))
            UNION SELECT decision_id FROM decided_clicks WHERE user_id = $user
            UNION SELECT decision_id FROM decided_clicks
                WHERE case_id IN (SELECT unnest($sources::VARCHAR[]))
            UNION SELECT decision_id FROM decided_users WHERE user_id = $user
            UNION SELECT decision_id FROM decisions
                WHERE $by_month AND last_time >= $start AND first_time < $end
        ),
        weeks AS (
            SELECT decision_id, count(*) AS weeks, strftime(min(period_start), '%Y-%m') AS first,
                strftime(max(period_start), '%Y-%m') AS last
            FROM decided_users GROUP BY decision_id
        ),
        dated AS (
            SELECT *, coalesce(month_of(first_time), first) AS first_month,
                coalesce(month_of(last_time), last) AS last_month
            FROM decisions SEMI JOIN wanted USING (decision_id) LEFT JOIN weeks USING (decision_id)
        ),
        undone AS (SELECT undoes AS decision_id, decided_by AS undone_by FROM decisions)
        SELECT decision_id, local(decided_at) AS decided_at, decided_by, verdict, method, kind,
            subject, reason, coalesce(evidence ->> '$.reasons[*]', []) AS reasons, model_id,
            evidence ->> '$.facts' AS facts,
            concat_ws(' to ', first_month, nullif(last_month, first_month)) AS months,
            clicks, coalesce(weeks, 0) AS weeks, undone_by
        FROM dated LEFT JOIN undone USING (decision_id)
        ORDER BY decision_id DESC
        """,
        ips=list(ips),
        user=user_id,
        sources=list(sources),
        by_month=month is not None,
        **period.bounds,
    )
