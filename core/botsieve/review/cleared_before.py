"""A source that an analyst has cleared comes back only with new behaviour."""

import pandas as pd

from botsieve.review.settings import ReviewSettings
from botsieve.workspace import Snapshot


def cleared_before(snapshot: Snapshot, clicks: pd.DataFrame) -> "pd.Series[str]":
    """The ids of the month's open clicks that are more of what was cleared before.

    Behaviour is new if it sets off another cause, if it grows past `return_factor`, or if most of
    it goes to a store that was not in what was cleared. After a later confirmation, all is new.
    The model's flag is nothing new in a declared crawler: it was known to be a bot when cleared.
    """
    cleared_cases = snapshot.frame(
        """
        SELECT DISTINCT case_id FROM decided_clicks
        WHERE decision_id IN (SELECT decision_id FROM live_decisions WHERE verdict = 'ham')
            AND NOT starts_with(case_id, 'scattered:')
        """
    )
    waiting = clicks.loc[
        (clicks["status"] == "open") & clicks["source_id"].isin(cleared_cases["case_id"]),
        ["click_id", "time", "source_id", "causes", "store_id"],
    ].rename(columns={"source_id": "case_id"})  # as decisions store it
    if waiting.empty:
        return waiting["click_id"]
    return snapshot.frame(
        """
        WITH theirs AS (
            SELECT click_id FROM decided_clicks WHERE case_id IN (SELECT case_id FROM waiting)
        ),
        decided AS (
            SELECT case_id, verdict, decision_id, time, causes, store_id, seen_until
            FROM decided_clicks SEMI JOIN theirs USING (click_id)
            JOIN live_decisions USING (decision_id)
            QUALIFY decision_id = max(decision_id) OVER (PARTITION BY click_id)
                AND method = 'analyst'
        ),
        cleared_months AS (
            SELECT case_id, count(*) AS clicks, min(seen_until) AS seen_until,
                list(DISTINCT causes) AS causes, list(DISTINCT store_id) AS stores
            FROM decided GROUP BY case_id, month_of(time)
            HAVING bool_and(verdict = 'ham')
        ),
        cleared AS (
            SELECT case_id, max(clicks) AS clicks, min(seen_until) AS seen_until,
                flatten(list(stores)) AS stores,
                string_split(array_to_string(flatten(list(causes)), ' '), ' ') AS causes
            FROM cleared_months
            WHERE case_id IN (
                SELECT case_id FROM decided GROUP BY case_id
                HAVING arg_max(verdict, decision_id) = 'ham'
            )
            GROUP BY case_id
        ),
        since AS (
            SELECT click_id, case_id, cleared.clicks AS cleared_clicks,
                NOT list_has_all(
                    cleared.causes || if(starts_with(case_id, 'crawler:'), ['model'], []),
                    string_split(waiting.causes, ' ')
                ) AS new_cause,
                if(
                    store_id IS NULL OR list_contains(stores, store_id::VARCHAR),
                    0,
                    count(*) OVER (PARTITION BY case_id, store_id)
                ) AS at_new_store
            FROM waiting JOIN cleared USING (case_id)
            WHERE time >= seen_until
        )
        SELECT unnest(list(click_id)) AS click_id FROM since GROUP BY case_id
        HAVING NOT bool_or(new_cause)
            AND count(*) <= $factor * max(cleared_clicks)
            AND max(at_new_store) <= count(*) / 2
        """,
        waiting=waiting,
        factor=snapshot.settings(ReviewSettings).return_factor,
    )["click_id"]
