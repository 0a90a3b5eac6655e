"""The lines of a preview: how the queues and the bills differ before and after a change."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import pandas as pd

from botsieve.billing.previews.effect import Effect, Line
from botsieve.review.cases import Stake
from botsieve.review.closed_months import is_closed
from botsieve.review.frames import among
from botsieve.review.queue import queue_in, with_status
from botsieve.review.standing import due_batches, standing_decisions
from botsieve.workspace import Snapshot, Transaction
from botsieve.workspace.billing_settings import BillingSettings

STILL_CREDITED = "Confirmed without review, and still credited"
"""The event of the clicks that `bill` or `take_back` would bill again."""


def effect_from(snapshot: Snapshot, lines: Sequence[Line], *details: str) -> Effect:
    by_month = tuple(sorted(lines, key=lambda line: line.month))
    return Effect(snapshot.settings(BillingSettings).currency, by_month, details=details)


def for_the_future(snapshot: Snapshot, effect: Effect) -> Effect:
    remark = "It will also confirm new clicks, in your name, after each scoring run."
    if snapshot.value("SELECT count(*) FROM live_closings"):
        remark += " A closed month is left alone until it is reopened."
    return replace(effect, remarks=(remark,))


def reversing(snapshot: Snapshot, effect: Effect, decisions: Iterable[int]) -> Effect:
    """Nobody is overruled unseen: say whose decisions the change reverses, and their reasons."""
    whose = snapshot.rows(
        """
        SELECT DISTINCT decided_by, reason FROM decisions
        WHERE decision_id IN (FROM unnest($decisions::INTEGER[])) ORDER BY ALL
        """,
        decisions=list(decisions),
    )
    return replace(effect, remarks=tuple(f"This reverses {who}: “{why}”" for who, why in whose))


def in_queues(
    before: Snapshot, after: Snapshot, *, confirming: bool, credited: Sequence[pd.DataFrame] = ()
) -> Iterator[Line]:
    """`confirming` is whether the change goes on to apply the standing decisions.

    `credited` are clicks that are confirmed before the change, so confirming them is no news.
    """
    for month in after.months("clicks"):
        if is_closed(after, month):
            continue
        old, new = (queue_in(each, month).query("status == 'open'") for each in (before, after))
        confirmed = _among(new, _due(after, month) if confirming else [])
        joining = new[~confirmed & ~_among(new, [old, *credited])]
        yield from line_of(month, "Confirmed as spam", new[confirmed & ~_among(new, credited)], -1)
        yield from line_of(month, "Joining the queue", joining)
        yield from line_of(month, "Leaving the queue, to be billed", old[~_among(old, [new])])


def withdrawn(
    before: Snapshot,
    after: Snapshot,
    change: Transaction,
    subject: str,
    take_back: bool,
    *,
    confirming: bool = False,
) -> list[Line]:
    """When a standing decision ends: what becomes of the clicks that it holds, and of the queue."""
    decisions = standing_decisions(before, subject)
    for number in decisions if take_back else ():
        change.insert(
            "decisions",
            decision_id=change.next_id("decisions", "decision_id"),
            decided_at=change.at,
            decided_by=change.actor,
            verdict="undo",
            undoes=number,
            reason="",
        )
    held = {month: held_by(before, decisions, month) for month in before.months("clicks")}
    lines = [
        *in_queues(before, after, confirming=confirming or take_back, credited=[*held.values()])
    ]
    for month, clicks in held.items():
        if take_back:
            lines += billed_again(after, month, clicks[~_among(clicks, _due(after, month))])
        else:
            lines += line_of(month, STILL_CREDITED, clicks)
    return lines


def held_by(snapshot: Snapshot, decisions: list[int], month: str) -> pd.DataFrame:
    """The month's clicks that are credited by one of these decisions."""
    rows = snapshot.arrow(
        """
        WITH held AS (
            FROM click_verdicts WHERE time >= $start AND time < $end
                AND decision_id IN (FROM unnest($decisions::INTEGER[]))
        )
        SELECT click_id, time, store_id, category_id, price, label
        FROM clicks SEMI JOIN held USING (click_id) WHERE time >= $start AND time < $end
        """,
        decisions=decisions,
        **snapshot.period(month).bounds,
    )
    return with_status(snapshot, rows).query("status == 'confirmed'")


def _due(snapshot: Snapshot, month: str) -> list[pd.DataFrame]:
    return [batch.clicks for batch in due_batches(snapshot, month)]


def _among(clicks: pd.DataFrame, others: Sequence[pd.DataFrame]) -> "pd.Series[bool]":
    found = pd.Series(False, clicks.index)
    for other in others:
        found |= among(clicks["click_id"], other["click_id"])
    return found


def billed_again(snapshot: Snapshot, month: str, clicks: pd.DataFrame) -> list[Line]:
    event = "Billed again" + ", by an adjustment" * is_closed(snapshot, month)
    return line_of(month, event, clicks, 1)


def line_of(month: str, event: str, clicks: pd.DataFrame, sign: int = 0) -> list[Line]:
    """`sign` is 1 where the clicks come onto the bill, and -1 where they come off it."""
    stake = Stake.of(clicks)
    return [Line(month, event, stake, sign * stake.amount if sign else None)] * bool(stake.clicks)
