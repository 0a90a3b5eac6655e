"""What a list entry, a standing rule or automatic confirmation would do. None of it writes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date

import pandas as pd

from botsieve.billing.previews.effect import Effect, Line, trial
from botsieve.causes.registry import CAUSES
from botsieve.review.cases import Stake
from botsieve.review.closed_months import is_closed
from botsieve.review.frames import among
from botsieve.review.list_changes import credited_clicks, drop_entry, put_entry
from botsieve.review.lists import Entry, ListName, Scope, network_of
from botsieve.review.queue import queue_in, with_status
from botsieve.review.settings import ReviewSettings
from botsieve.review.standing import due_batches, standing_decisions, subject_of, switch_rule
from botsieve.workspace import Snapshot, Transaction, Workspace
from botsieve.workspace.billing_settings import BillingSettings

STILL_CREDITED = "Confirmed without review, and still credited"
"""The event of the clicks that `bill` or `take_back` would bill again."""


def preview_entry(
    workspace: Workspace,
    name: ListName,
    scope: Scope,
    value: str,
    note: str,
    *,
    expires: date | None = None,
    standing: bool = False,
    bill: bool = False,
) -> Effect:
    """The effect of `add_entry`."""
    before, after, change = trial(workspace)
    entry = put_entry(change, name, scope, value, note, expires=expires, standing=standing)
    lines = [*_in_queues(before, after, confirming=standing)]
    reversed_ids: set[int] = set()
    for month in after.months("clicks") if name == "allow" else ():
        unreviewed, reviewed = credited_clicks(after, entry, month)
        lines += (
            _billed(after, month, unreviewed) if bill else _line(month, STILL_CREDITED, unreviewed)
        )
        reversed_ids.update(unreviewed["decision_id"].unique().tolist() if bill else ())
        lines += _line(month, "Confirmed by an analyst, and credited until cleared", reviewed)
    effect = _effect(after, lines, f"Put {entry} on the {name} list{entry.terms}.", *_extent(entry))
    return _for_the_future(after, effect) if standing else _reversing(after, effect, reversed_ids)


def preview_removal(workspace: Workspace, entry_id: int, *, take_back: bool = False) -> Effect:
    """The effect of `remove_entry`."""
    before, after, change = trial(workspace)
    entry = drop_entry(change, entry_id)
    if entry.list == "allow":
        lines = [*_in_queues(before, after, confirming=True)]
    else:
        lines = _withdrawn(before, after, change, subject_of(entry), take_back)
    effect = _effect(after, lines, f"Take {entry} off the {entry.list} list.")
    undone = take_back and entry.list == "deny"
    return _reversing(before, effect, standing_decisions(before, subject_of(entry)) * undone)


def preview_standing(
    workspace: Workspace, cause: str, standing: bool, *, take_back: bool = False
) -> Effect:
    """The effect of `set_standing`."""
    before, after, change = trial(workspace)
    switch_rule(change, cause, standing)
    heading = CAUSES[cause].heading
    if not standing:
        lines = _withdrawn(before, after, change, heading, take_back)
        effect = _effect(after, lines, f"Let the new clicks of “{heading}” wait for review.")
        return _reversing(before, effect, standing_decisions(before, heading) * take_back)
    lines = [*_in_queues(before, after, confirming=True)]
    return _for_the_future(after, _effect(after, lines, f"Make “{heading}” a standing decision."))


def preview_automatic(workspace: Workspace, limits: ReviewSettings) -> Effect:
    """What the next scoring run would confirm at these limits, by the scores as they are now."""
    before, after, change = trial(workspace)
    change.save_settings(limits)
    lines = [*_in_queues(before, after, confirming=True)]
    return _effect(after, lines, "When a month is next scored, by its present scores:")


def _effect(snapshot: Snapshot, lines: Sequence[Line], *details: str) -> Effect:
    by_month = tuple(sorted(lines, key=lambda line: line.month))
    return Effect(snapshot.settings(BillingSettings).currency, by_month, details=details)


def _for_the_future(snapshot: Snapshot, effect: Effect) -> Effect:
    remark = "It will also confirm new clicks, in your name, after each scoring run."
    if snapshot.value("SELECT count(*) FROM live_closings"):
        remark += " A closed month is left alone until it is reopened."
    return replace(effect, remarks=(remark,))


def _reversing(snapshot: Snapshot, effect: Effect, decisions: Iterable[int]) -> Effect:
    """Nobody is overruled unseen: say whose decisions the change reverses, and their reasons."""
    whose = snapshot.rows(
        """
        SELECT DISTINCT decided_by, reason FROM decisions
        WHERE decision_id IN (FROM unnest($decisions::INTEGER[])) ORDER BY ALL
        """,
        decisions=list(decisions),
    )
    return replace(effect, remarks=tuple(f"This reverses {who}: “{why}”" for who, why in whose))


def _extent(entry: Entry) -> list[str]:
    """A range spelled out, which shows a slip such as /2 for /24."""
    if entry.scope != "range" or not (network := network_of(entry.value)):
        return []
    return [f"That is {network.num_addresses:,} addresses, from {network[0]} to {network[-1]}."]


def _in_queues(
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
        yield from _line(month, "Confirmed as spam", new[confirmed & ~_among(new, credited)], -1)
        yield from _line(month, "Joining the queue", joining)
        yield from _line(month, "Leaving the queue, to be billed", old[~_among(old, [new])])


def _withdrawn(
    before: Snapshot, after: Snapshot, change: Transaction, subject: str, take_back: bool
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
    held = {month: _held_by(before, decisions, month) for month in before.months("clicks")}
    lines = [*_in_queues(before, after, confirming=take_back, credited=[*held.values()])]
    for month, clicks in held.items():
        if take_back:
            lines += _billed(after, month, clicks[~_among(clicks, _due(after, month))])
        else:
            lines += _line(month, STILL_CREDITED, clicks)
    return lines


def _held_by(snapshot: Snapshot, decisions: list[int], month: str) -> pd.DataFrame:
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


def _billed(snapshot: Snapshot, month: str, clicks: pd.DataFrame) -> list[Line]:
    event = "Billed again" + ", by an adjustment" * is_closed(snapshot, month)
    return _line(month, event, clicks, 1)


def _line(month: str, event: str, clicks: pd.DataFrame, sign: int = 0) -> list[Line]:
    """`sign` is 1 where the clicks come onto the bill, and -1 where they come off it."""
    stake = Stake.of(clicks)
    return [Line(month, event, stake, sign * stake.amount if sign else None)] * bool(stake.clicks)
