"""What changes in a closed month is billed in the open one, as numbered adjustments.

An adjustment is the difference between what a click should be billed now and what it has been
billed, by the closed month and by earlier adjustments together. So each change counts once,
whatever made it and however often it is looked for.

An adjustment waits until a month is closed or its number is exported, and is entered then. Until
then it is only worked out, for whoever looks.
"""

from datetime import timedelta
from functools import lru_cache

import pandas as pd
import pyarrow as pa

from botsieve.billing.audit_details import enter_details, store_named
from botsieve.billing.standings import standings
from botsieve.review.closed_months import Closing, clicks_digest, closings
from botsieve.review.prices import money
from botsieve.wording import counted
from botsieve.workspace import Snapshot, Transaction, Workspace
from botsieve.workspace.overlay import OverlaySnapshot
from botsieve.workspace.period import first_day
from botsieve.workspace.queries import Queries

_ADJUSTMENTS_OF_LINES = """
    SELECT number, closing_id, $month AS carried_in, store_id, cause, reason, decision_id,
        max(store_name) AS store_name, sum(change)::BIGINT AS clicks,
        coalesce(sum(change * lines.amount::DECIMAL(30, 6)), 0) AS amount
    FROM lines GROUP BY number, closing_id, store_id, cause, reason, decision_id
"""


@lru_cache(maxsize=2)
def with_waiting_adjustments(snapshot: Snapshot) -> Snapshot:
    """With the `adjustments` that `enter_adjustments` would add. Those have no `entered_at`."""
    waiting, last = [], _last_number(snapshot)
    for closing in unsettled(snapshot):
        if len(lines := _differences(snapshot, closing, last)):
            month = _open_month(snapshot, closing)
            waiting.append(snapshot.arrow(_ADJUSTMENTS_OF_LINES, lines=lines, month=month))
            last += len(waiting[-1])
    if not waiting:
        return snapshot
    return OverlaySnapshot(snapshot, "adjustments", "number", pa.concat_tables(waiting))


def enter_adjustments(workspace: Workspace) -> None:
    """Number what has changed in closed months, for good. Quick where nothing has."""
    with workspace.turn("adjustments"):
        for closing in unsettled(workspace.read()):
            _enter(workspace, workspace.read(), closing)


def reverse_adjustments(change: Transaction, closing: Closing, reason: str) -> list[str]:
    """Cancel a reopened month's adjustments, since its next version will hold their changes.

    Gives a sentence for each cancelling adjustment.
    """
    last = _last_number(change)
    change.execute(
        """
        INSERT INTO adjustments BY NAME
        SELECT $last + row_number() OVER (ORDER BY earlier.number) AS number, closing_id,
            $month AS carried_in, store_id, store_name, 'month reopened' AS cause,
            $reason AS reason, earlier.number AS reverses, -clicks AS clicks, -amount AS amount,
            $at AS entered_at, $actor AS entered_by
        FROM adjustments AS earlier WHERE closing_id = $closing
        """,
        last=last,
        month=_open_month(change, closing),
        reason=reason,
        at=change.at,
        actor=change.actor,
        closing=closing.closing_id,
    )
    return _described(change, last + 1)


def list_adjustments(snapshot: Snapshot, month: str) -> pd.DataFrame:
    """The adjustments that correct the month or are carried in it. Waiting ones have no number."""
    return snapshot.frame(
        """
        SELECT if(entered_at IS NULL, NULL, adjustments.number) AS number, month AS corrects,
            carried_in, coalesce(store_name, store_id) AS store,
            cause, reason, clicks, amount, currency
        FROM adjustments JOIN closings USING (closing_id)
        WHERE $month IN (month, carried_in) ORDER BY adjustments.number
        """,
        month=month,
    )


def unsettled(snapshot: Snapshot) -> list[Closing]:
    """The closed months whose clicks or decisions have changed since their last adjustments."""
    return [
        closing
        for closing in closings(snapshot)
        if not closing.reopened_at and clicks_digest(snapshot, closing.month) != closing.settled
    ]


def _enter(workspace: Workspace, snapshot: Snapshot, closing: Closing) -> None:
    lines = _differences(snapshot, closing, _last_number(snapshot))
    parts = [workspace.stage("adjusted_clicks", closing.month, lines)] if len(lines) else []
    with workspace.write("enter adjustments") as change:
        month = _open_month(change, closing)
        first = change.next_id("adjustments", "number")
        change.list_parts(parts)
        change.execute(
            f"""
            INSERT INTO adjustments BY NAME
            SELECT *, $at AS entered_at, $actor AS entered_by FROM ({_ADJUSTMENTS_OF_LINES})
            """,
            lines=lines,
            month=month,
            at=change.at,
            actor=change.actor,
        )
        change.execute(
            "UPDATE closings SET settled = $digest WHERE closing_id = $closing",
            digest=clicks_digest(snapshot, closing.month),
            closing=closing.closing_id,
        )
        last = _last_number(change)
        numbers = f"Adjustment {first}" if first == last else f"Adjustments {first} to {last}"
        done = (
            f"{numbers}, for {counted(len(lines), 'click')} of {closing.month}, carried in {month}."
            if parts
            else f"The changes to {closing.month} since it was closed need no adjustment."
        )
        enter_details(change, "enter adjustments", done, _described(change, first))


def _described(catalogue: Queries, first: int) -> list[str]:
    """A sentence for each adjustment from this number on."""
    entries = catalogue.rows(
        """
        SELECT number, store_id, clicks, amount, currency, carried_in,
            CASE
                WHEN reverses IS NOT NULL THEN 'cancels adjustment ' || reverses
                ELSE concat(cause, ' (decision ' || decision_id || ')')
            END
        FROM adjustments JOIN closings USING (closing_id) WHERE number >= $first ORDER BY number
        """,
        first=first,
    )
    return [
        f"Adjustment {number}, {store_named(store)}, in {month}: {why}, "
        f"{counted(abs(clicks), 'click')}, {money(amount, currency, signed=True)}."
        for number, store, clicks, amount, currency, month, why in entries
    ]


def _differences(snapshot: Snapshot, closing: Closing, last: int) -> pa.Table:
    """The clicks to credit or to bill, numbered by cause and store from after `last`.

    A click keeps the amount that it was first entered at, so new rates adjust nothing.
    """
    return snapshot.arrow(
        f"""
        WITH frozen AS (
            SELECT click_id, amount, (status = 'billable')::INTEGER AS billed
            FROM closed_clicks WHERE closing_id = $closing
        ), adjusted AS (
            SELECT click_id, any_value(amount) AS amount, sum(change) AS billed
            FROM adjusted_clicks WHERE closing_id = $closing GROUP BY click_id
        ), changed AS (
            SELECT click_id, time, store_id, store_name, status,
                coalesce(frozen.billed, adjusted.billed) IS NULL AS late,
                CASE
                    WHEN frozen.billed IS NOT NULL THEN frozen.amount
                    WHEN adjusted.billed IS NOT NULL THEN adjusted.amount
                    ELSE present.amount
                END AS amount,
                (status = 'billable')::INTEGER - coalesce(frozen.billed, 0)
                    - coalesce(adjusted.billed, 0) AS change
            FROM ({standings(snapshot, closing.month)}) AS present
            LEFT JOIN frozen USING (click_id) LEFT JOIN adjusted USING (click_id)
            WHERE change <> 0
        ), later_decisions AS (
            SELECT click_id, max(decisions.decision_id) AS decision_id
            FROM decisions JOIN decided_clicks
                ON decided_clicks.decision_id = coalesce(undoes, decisions.decision_id)
            WHERE decided_at >= $closed_at GROUP BY click_id
        ), caused AS (
            SELECT changed.*, decisions.decision_id, coalesce(reason, '') AS reason,
                CASE
                    WHEN status = 'removed before import' THEN 'imported as spam'
                    WHEN verdict = 'undo' THEN 'decision undone'
                    WHEN change < 0 THEN 'confirmed as spam'
                    WHEN verdict = 'ham' THEN 'cleared'
                    WHEN late THEN 'late clicks'
                    ELSE 'import taken back'
                END AS cause
            FROM changed
            LEFT JOIN later_decisions USING (click_id)
            LEFT JOIN decisions ON decisions.decision_id = later_decisions.decision_id
                AND status <> 'removed before import'
        )
        SELECT *, $closing AS closing_id,
            $last + dense_rank() OVER (ORDER BY decision_id, cause, store_id) AS number
        FROM caused ORDER BY time, click_id
        """,
        closing=closing.closing_id,
        closed_at=closing.closed_at,
        last=last,
    )


def _last_number(catalogue: Queries) -> int:
    return int(catalogue.value("SELECT coalesce(max(number), 0) FROM adjustments"))


def _open_month(catalogue: Queries, closing: Closing) -> str:
    """The month after the newest closed one."""
    newest = max(catalogue.value("SELECT max(month) FROM live_closings") or "", closing.month)
    return f"{first_day(newest) + timedelta(days=31):%Y-%m}"
