"""Decisions that need no analyst at the time: standing ones, and capped automatic confirmation."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

import pandas as pd

from botsieve.causes.own_rules import OwnRule, own_rules, versions
from botsieve.causes.registry import CAUSES, flagged_by
from botsieve.errors import BotsieveError
from botsieve.review.closed_months import is_closed
from botsieve.review.decisions import Method, Outcome, decide_clicks, undo
from botsieve.review.frames import among
from botsieve.review.lists import Entry, Listing, entries
from botsieve.review.queue import queue_in
from botsieve.review.settings import ReviewSettings
from botsieve.workspace import Snapshot, Transaction, Workspace
from botsieve.workspace.keys import ERASED
from botsieve.workspace.queries import Queries

DENIAL_REASON = "Standing decision on the deny list: {}"
"""Takes the entry's note."""

_MAY_STAND = {name: cause for name, cause in CAUSES.items() if cause.may_stand}


@dataclass(frozen=True)
class StandingRule:
    cause: str
    made_by: str
    made_at: datetime


@dataclass(frozen=True)
class Batch:
    """Rows of the queue that are due to be confirmed without review, as one decision."""

    clicks: pd.DataFrame
    actor: str
    subject: str
    reason: str
    kind: str | None = None
    method: Method = "standing"


def standing_rules(snapshot: Queries) -> dict[str, StandingRule]:
    rows = snapshot.rows("FROM standing_rules ORDER BY made_at")
    return {row[0]: StandingRule(*row) for row in rows if row[0] in _MAY_STAND}


def set_standing(
    workspace: Workspace, cause: str, standing: bool, *, take_back: bool = False
) -> list[Outcome]:
    """Confirm a rule's clicks in this actor's name, now and from now on; or stop doing so.

    With `take_back`, stopping also undoes what the rule has confirmed.
    """
    with workspace.write("change standing decision") as change:
        switch_rule(change, cause, standing)
    if take_back and not standing:
        return take_back_standing(workspace, CAUSES[cause].heading, change.summary)
    return apply_standing(workspace) if standing else []


def switch_rule(change: Transaction, cause: str, standing: bool) -> None:
    if cause not in _MAY_STAND:
        raise BotsieveError(f"There is no rule {cause!r}. Use one of: {', '.join(_MAY_STAND)}.")
    change.execute("DELETE FROM standing_rules WHERE cause = $cause", cause=cause)
    if standing:
        change.insert("standing_rules", cause=cause, made_by=change.actor, made_at=change.at)
    state = "now" if standing else "no longer"
    change.summary = f"The rule “{CAUSES[cause].heading}” is {state} a standing decision"


def apply_standing(workspace: Workspace, month: str | None = None) -> list[Outcome]:
    """Confirm what `due_batches` finds, by default in all open months."""
    return [
        decide_clicks(
            Workspace(workspace.path, batch.actor),
            batch.clicks,
            "spam",
            batch.reason,
            kind=batch.kind,
            subject=batch.subject,
            method=batch.method,
        )
        for each in ([month] if month else workspace.read().months("clicks"))
        for batch in due_batches(workspace.read(), each)
    ]


def due_batches(snapshot: Snapshot, month: str) -> list[Batch]:
    """What standing rules, standing deny entries and the automatic limit cover. Changes nothing.

    Only in an open month, and only undecided clicks: what an analyst has cleared or undone is not
    confirmed again.
    """
    in_use = _made_at(snapshot) or snapshot.settings(ReviewSettings).automatic
    if not in_use or is_closed(snapshot, month):
        return []
    batches, waiting = [], _untouched(snapshot, month)
    for batch in (*_by_rules(snapshot, waiting), *_by_deny_list(snapshot, waiting)):
        taken = among(waiting["click_id"], batch.clicks["click_id"])
        if taken.any():
            batches.append(replace(batch, clicks=waiting[taken]))
            waiting = waiting[~taken]
    return [*batches, *_by_score(snapshot, month, waiting)]


def subject_of(entry: Entry) -> str:
    """What the decisions of a standing denial are filed under. A rule's are under its heading."""
    return f"Denied {entry}"


def standing_decisions(store: Queries, subject: str) -> list[int]:
    """The ids of what a rule or a deny entry has decided, less what has been undone."""
    made = store.rows(
        """
        SELECT decision_id FROM live_decisions WHERE method = 'standing' AND subject = $subject
        ORDER BY decision_id
        """,
        subject=subject,
    )
    return [number for (number,) in made]


def take_back_standing(workspace: Workspace, subject: str, reason: str) -> list[Outcome]:
    """Undo the decisions of one that no longer stands. Gives what others then confirm instead."""
    for number in standing_decisions(workspace.read(), subject):
        undo(workspace, number, reason)
    return apply_standing(workspace)


def _by_rules(snapshot: Snapshot, waiting: pd.DataFrame) -> Iterator[Batch]:
    for name, rule in standing_rules(snapshot).items():
        cause = CAUSES[name]
        reason = f"Standing decision on the rule “{cause.heading}”"
        clicks = waiting[flagged_by(waiting, cause)]
        yield Batch(clicks, rule.made_by, cause.heading, reason, cause.spam_kind)
    for own in _standing_own_rules(snapshot):
        reason = f"Standing decision on the rule “{own.terms.name}”"
        yield Batch(waiting[flagged_by(waiting, own.cause)], own.made_by, own.subject, reason)


def _by_deny_list(snapshot: Snapshot, waiting: pd.DataFrame) -> Iterator[Batch]:
    denials = _standing_denials(snapshot)
    covering = Listing(denials, snapshot.site.time_zone).match(waiting)
    with_clicks = set(covering)
    for entry in (entry for entry in denials if entry.entry_id in with_clicks):
        clicks = waiting[covering == entry.entry_id]
        yield Batch(clicks, entry.added_by, subject_of(entry), DENIAL_REASON.format(entry.note))


def _by_score(snapshot: Snapshot, month: str, waiting: pd.DataFrame) -> Iterator[Batch]:
    limits = snapshot.settings(ReviewSettings)
    if not limits.automatic:
        return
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
        waiting=waiting[["click_id"]],
        lowest=limits.automatic_score,
        cap=limits.automatic_cap,
        **snapshot.period(month).bounds,
    )
    if not chosen.empty:
        yield Batch(
            waiting[among(waiting["click_id"], chosen["click_id"])],
            "Automatic confirmation",
            "The highest scores",
            f"Automatic: a score of {limits.automatic_score:g} or more",
            method="automatic",
        )


def _standing_denials(snapshot: Snapshot) -> tuple[Entry, ...]:
    return tuple(entry for entry in entries(snapshot) if entry.standing)


def _standing_own_rules(snapshot: Snapshot) -> list[OwnRule]:
    return [rule for rule in own_rules(snapshot) if rule.terms.action == "confirm"]


def _made_at(snapshot: Snapshot) -> dict[str, datetime]:
    """When each standing decision in force was made, by its subject."""
    rules = {CAUSES[name].heading: rule.made_at for name, rule in standing_rules(snapshot).items()}
    for own in _standing_own_rules(snapshot):  # its later versions are no new standing decision
        rules[own.subject] = versions(snapshot, own.rule_id)[0].made_at
    return rules | {subject_of(entry): entry.added_at for entry in _standing_denials(snapshot)}


def _untouched(snapshot: Snapshot, month: str) -> pd.DataFrame:
    """A standing decision that was both withdrawn and undone was a slip, and has touched nothing.

    Otherwise the right range could not confirm the clicks that a mistyped one once took in.
    """
    in_force = _made_at(snapshot)
    undone = snapshot.rows(
        """
        SELECT made.decision_id, made.subject, undo.decided_at
        FROM decisions AS made JOIN decisions AS undo ON undo.undoes = made.decision_id
        WHERE made.method = 'standing'
        """
    )
    touched = snapshot.frame(
        """
        SELECT click_id FROM decided_clicks
        WHERE time >= $start AND time < $end AND decision_id NOT IN (FROM unnest($slips::INTEGER[]))
        """,
        slips=[n for n, subject, at in undone if subject not in in_force or in_force[subject] > at],
        **snapshot.period(month).bounds,
    )
    clicks = queue_in(snapshot, month)
    # What kept an erased click out of the queue may have been erased with it.
    waiting = clicks[(clicks["status"] == "open") & ~clicks["ip"].str.endswith(ERASED)]
    return waiting[~among(waiting["click_id"], touched["click_id"])]
