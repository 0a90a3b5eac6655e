"""The record of the nights that have run."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from botsieve.nightly.plan import is_set_up
from botsieve.workspace import Snapshot
from botsieve.workspace.period import local_time, now

_OVERDUE = timedelta(hours=36)


@dataclass(frozen=True)
class Night:
    started_at: datetime
    failed: list[str]
    """The names of the steps that failed."""


def past_nights(snapshot: Snapshot) -> list[Night]:
    """Newest first."""
    rows = snapshot.rows("SELECT started_at, failed FROM nights ORDER BY started_at DESC")
    return [Night(*row) for row in rows]


def last_night(snapshot: Snapshot) -> tuple[str, bool] | None:
    """A sentence on when it last ran, and whether that is cause for concern. None if it is off."""
    if not is_set_up(snapshot):
        return None
    if not (nights := past_nights(snapshot)):
        return "The nightly run is set up, and has not run yet.", True
    night = nights[0]
    when = f"{local_time(night.started_at, snapshot.site.time_zone):%Y-%m-%d at %H:%M}"
    overdue = now() - night.started_at > _OVERDUE
    outcome = (
        f"These steps failed: {', '.join(night.failed)}." if night.failed else "All went well."
    )
    said = f"The nightly run last ran on {when}. {outcome}" + " It is overdue." * overdue
    return said, overdue or bool(night.failed)
