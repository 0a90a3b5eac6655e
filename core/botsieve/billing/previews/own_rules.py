"""What saving or removing an own rule would do, in every month. None of it writes."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from botsieve.billing.previews.effect import Effect, Line, trial
from botsieve.billing.previews.lines import (
    STILL_CREDITED,
    effect_from,
    for_the_future,
    held_by,
    in_queues,
    line_of,
    reversing,
    withdrawn,
)
from botsieve.causes.own_rules import OwnRule, RuleTerms, clicks_taken
from botsieve.orders.conversions import with_orders
from botsieve.review.closed_months import is_closed
from botsieve.review.frames import among
from botsieve.review.queue import QueueInputs, unspared, with_status
from botsieve.review.rule_changes import drop_rule, put_rule, sound_terms
from botsieve.review.standing import standing_decisions
from botsieve.workspace import Snapshot, Workspace

_IN_A_CLOSED_MONTH = "Billed in a closed month, and queued there for an adjustment"


def preview_own_rule(workspace: Workspace, terms: RuleTerms, rule_id: int | None = None) -> Effect:
    """The effect of `save_rule`."""
    before, after, change = trial(workspace)
    rule = put_rule(change, sound_terms(before, terms), rule_id)
    lines = [line for month in after.months("clicks") for line in _taken(after, rule, month)]
    remarks = ("It matches no click so far.",) * (not lines)
    lines += in_queues(before, after, confirming=True)
    effect = effect_from(after, lines, f"“{rule.terms.name}”. {rule.terms}.")
    effect = for_the_future(after, effect) if terms.action == "confirm" else effect
    return replace(effect, remarks=remarks + effect.remarks)


def preview_rule_removal(
    workspace: Workspace, rule: str | int, *, take_back: bool = False
) -> Effect:
    """The effect of `remove_rule`."""
    before, after, change = trial(workspace)
    last = drop_rule(change, rule)
    lines = withdrawn(before, after, change, last.subject, take_back, confirming=True)
    effect = effect_from(after, lines, f"Remove the rule “{last.terms.name}”.")
    return reversing(before, effect, standing_decisions(before, last.subject) * take_back)


def _taken(snapshot: Snapshot, rule: OwnRule, month: str) -> Iterator[Line]:
    """The clicks that it takes, and those of them that should give its maker pause."""
    clicks = _clicks(snapshot, rule, month)
    status = clicks["status"]
    yield from line_of(month, "Matched", clicks)
    if rule.terms.action == "exempt":
        yield from line_of(
            month, "Confirmed before, and still credited", clicks[status == "confirmed"]
        )
        return
    valid = (status == "cleared") | ((status == "open") & (clicks["label"] == 0))
    yield from line_of(month, "Among them, known to be valid", clicks[valid.fillna(False)])
    yield from line_of(month, "Among them, followed by an order", clicks[clicks["orders"] > 0])
    if is_closed(snapshot, month):
        yield from line_of(month, _IN_A_CLOSED_MONTH, clicks[status == "open"])
    if decisions := standing_decisions(snapshot, rule.subject):
        held = held_by(snapshot, decisions, month)
        let_go = held[~among(held["click_id"], clicks["click_id"])]
        yield from line_of(month, f"No longer matched. {STILL_CREDITED}", let_go)


def _clicks(snapshot: Snapshot, rule: OwnRule, month: str) -> pd.DataFrame:
    period = snapshot.period(month)
    taken = """
        SELECT click_id, time, ip, user_id, asn, store_id, category_id, price, label
        FROM clicks SEMI JOIN taken USING (click_id) WHERE time >= $start AND time < $end
    """
    rows = snapshot.arrow(
        with_orders(snapshot, period, taken),
        taken=clicks_taken(snapshot, rule, period),
        **period.bounds,
    )
    if rule.terms.action != "exempt":
        rows = unspared(QueueInputs.of(snapshot, month), rows)
    return with_status(snapshot, rows)
