"""Whether each click is billable as things stand now, and what it is worth."""

from botsieve.review.prices import with_amounts
from botsieve.workspace import Snapshot


def statuses(snapshot: Snapshot, month: str | None) -> str:
    """The query for each click's `status` and `decision_id`, as they are now."""
    return f"""
        SELECT click_id, clicks.time, ip, user_id, user_agent, asn, host, country, price, label,
            store_id, store_name, category_id, decision_id,
            CASE
                WHEN label = 1 THEN 'removed before import'
                WHEN verdict IS DISTINCT FROM 'spam' THEN 'billable'
                WHEN verdicts.method = 'standing' THEN 'removed by standing rule'
                ELSE 'removed after analysis'
            END AS status
        FROM (FROM clicks WHERE {within(snapshot, month)}) AS clicks
        LEFT JOIN (FROM click_verdicts WHERE {within(snapshot, month)}) AS verdicts
            USING (click_id)
    """


def standings(snapshot: Snapshot, month: str | None) -> str:
    """The same, with each click's `amount`."""
    return with_amounts(snapshot, statuses(snapshot, month))


def within(snapshot: Snapshot, month: str | None) -> str:
    """The condition on `time`. It binds no parameter, so that queries can be nested freely."""
    period = snapshot.period(month)
    return f"time >= TIMESTAMP '{period.start}' AND time < TIMESTAMP '{period.end}'"
