"""Decisions that need no analyst at the time: standing ones, and capped automatic confirmation."""

from dataclasses import dataclass
from datetime import datetime

import pandas as pd

from botsieve.causes.registry import CAUSES, flagged_by
from botsieve.errors import BotsieveError
from botsieve.review.closed_months import is_closed
from botsieve.review.decisions import Outcome, decide_clicks
from botsieve.review.frames import among
from botsieve.review.lists import Listing, deny_list
from botsieve.review.queue import queued_clicks
from botsieve.review.settings import ReviewSettings
from botsieve.workspace import Snapshot, Workspace

_MAY_STAND = {name: cause for name, cause in CAUSES.items() if cause.may_stand}


@dataclass(frozen=True)
class StandingRule:
    cause: str
    made_by: str
    made_at: datetime


def standing_rules(snapshot: Snapshot) -> dict[str, StandingRule]:
    rows = snapshot.rows("FROM standing_rules ORDER BY made_at")
    return {row[0]: StandingRule(*row) for row in rows if row[0] in _MAY_STAND}


def set_standing(workspace: Workspace, cause: str, standing: bool) -> list[Outcome]:
    """Confirm a rule's clicks in this actor's name, now and from now on; or stop doing so."""
    if cause not in _MAY_STAND:
        raise BotsieveError(f"There is no rule {cause!r}. Use one of: {', '.join(_MAY_STAND)}.")
    with workspace.write("change standing decision") as change:
        change.execute("DELETE FROM standing_rules WHERE cause = $cause", cause=cause)
        if standing:
            change.insert("standing_rules", cause=cause, made_by=change.actor, made_at=change.at)
        state = "now" if standing else "no longer"
        change.summary = f"The rule “{CAUSES[cause].heading}” is {state} a standing decision"
    return apply_standing(workspace) if standing else []


def apply_standing(workspace: Workspace, month: str | None = None) -> list[Outcome]:
    """Confirm what standing rules, standing deny entries and the automatic limit cover.

    Only in open months, by default all of them, and only clicks that have never been decided: what
    an analyst has cleared or undone is not confirmed again.
    """
    snapshot = workspace.read()
    return [
        outcome
        for each in ([month] if month else snapshot.months("clicks"))
        if not is_closed(snapshot, each)
        for step in (_by_rules, _by_deny_list, _by_score)
        for outcome in step(workspace, each)
    ]


def _by_rules(workspace: Workspace, month: str) -> list[Outcome]:
    outcomes = []
    for name, rule in standing_rules(workspace.read()).items():
        cause, waiting = CAUSES[name], _untouched(workspace, month)
        if len(clicks := waiting[flagged_by(waiting, cause)]):
            outcomes.append(
                decide_clicks(
                    Workspace(workspace.path, rule.made_by),
                    clicks,
                    "spam",
                    f"Standing decision on the rule “{cause.heading}”",
                    kind=cause.spam_kind,
                    subject=cause.heading,
                    method="standing",
                )
            )
    return outcomes


def _by_deny_list(workspace: Workspace, month: str) -> list[Outcome]:
    denied = deny_list(workspace.read())
    entries = {entry.entry_id: entry for entry in denied.entries if entry.standing}
    if not entries:
        return []
    clicks = _untouched(workspace, month)
    covering = Listing(tuple(entries.values()), denied.zone).match(clicks)
    return [
        decide_clicks(
            Workspace(workspace.path, entry.added_by),
            clicks[covering == number],
            "spam",
            f"Standing decision on the deny list: {entry.note}",
            subject=f"Denied {entry}",
            method="standing",
        )
        for number, entry in entries.items()
        if (covering == number).any()
    ]


def _by_score(workspace: Workspace, month: str) -> list[Outcome]:
    snapshot = workspace.read()
    limits = snapshot.settings(ReviewSettings)
    if not limits.automatic:
        return []
    clicks = _untouched(workspace, month)
    # Undone ones count against the cap too: an undo must not make room for the next batch.
    chosen = snapshot.frame(
        """
        WITH used AS (
            SELECT count(*) AS used FROM decided_clicks JOIN decisions USING (decision_id)
            WHERE method = 'automatic' AND time >= $start AND time < $end
        )
        SELECT click_id FROM click_scores SEMI JOIN waiting USING (click_id), used
        WHERE time >= $start AND time < $end AND score >= $lowest::FLOAT AND NOT provisional
        QUALIFY used + row_number() OVER (ORDER BY score DESC, click_id) <= $cap
        """,
        waiting=clicks[["click_id"]],
        lowest=limits.automatic_score,
        cap=limits.automatic_cap,
        **snapshot.period(month).bounds,
    )
    if chosen.empty:
        return []
    outcome = decide_clicks(
        Workspace(workspace.path, "Automatic confirmation"),
        clicks[among(clicks["click_id"], chosen["click_id"])],
        "spam",
        f"Automatic: a score of {limits.automatic_score:g} or more",
        subject="The highest scores",
        method="automatic",
    )
    return [outcome]


def _untouched(workspace: Workspace, month: str) -> pd.DataFrame:
    snapshot = workspace.read()
    touched = snapshot.frame(
        "SELECT click_id FROM decided_clicks WHERE time >= $start AND time < $end",
        **snapshot.period(month).bounds,
    )
    clicks = queued_clicks(workspace, month)
    return clicks[(clicks["status"] == "open") & ~among(clicks["click_id"], touched["click_id"])]
