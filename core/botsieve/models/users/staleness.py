"""What a week's scores were made from, and so which of them have gone out of date."""

import hashlib
from datetime import date

from botsieve.models.cards import ModelCard
from botsieve.models.registry import active_card
from botsieve.users.weeks import mondays_of, week_period, weeks_with_requests
from botsieve.workspace import Snapshot, Workspace
from botsieve.workspace.extracts import holds_extract

_METHOD = "weeks, stretches and groups"
"""Scores that an earlier release made in another way are out of date too."""


def scoring_inputs(snapshot: Snapshot, monday: date, card: ModelCard) -> str:
    """A digest that is kept as the tag of the week's scores. Files of requests never change."""
    week = week_period(monday, snapshot.site.time_zone)
    files = [part.path for part in snapshot.parts("requests", week)]
    inputs = _METHOD, card.model_id, card.threshold, week, files
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]


def stale_weeks(workspace: Workspace, month: str | None = None) -> list[date]:
    """The Mondays of the weeks that scoring would change: all, or those that touch the month.

    An extract has none, since its scores were made from logs that it does not hold.
    """
    snapshot, card = workspace.read(), active_card(workspace, "users")
    if holds_extract(snapshot):
        return []
    wanted = {scoring_inputs(snapshot, day, card): day for day in weeks_with_requests(snapshot)}
    stored = {p.tag: p.first_time.date() for p in snapshot.parts("user_scores") if p.first_time}
    stale = {day for tag, day in (stored | wanted).items() if (tag in stored) != (tag in wanted)}
    first, last = mondays_of(month) if month else (date.min, date.max)
    return sorted(day for day in stale if first <= day <= last)
