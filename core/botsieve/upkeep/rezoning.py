"""Take a workspace that holds logs into another time zone. No stored instant moves."""

from collections.abc import Iterator
from contextlib import contextmanager

from botsieve.errors import BotsieveError
from botsieve.upkeep.exclusive_access import exclusive_access
from botsieve.workspace import Part, Period, Snapshot, Transaction, Workspace
from botsieve.workspace.period import local_time

_FILED_BY_MONTH = ("clicks", "requests", "orders", "decided_clicks")
_SCORES = ("click_scores", "click_flags", "click_values", "user_scores")


@contextmanager
def write_in_zone(workspace: Workspace, zone: str) -> Iterator[Transaction]:
    """The transaction in which to save `zone`. It files the rows under that zone's months.

    The scores go, since they were reckoned by the old zone's nights, weeks and months.
    """
    workspace.require("change settings")
    with exclusive_access(workspace), workspace.turn("decisions"):
        snapshot = workspace.read()
        stored = [part for table in _FILED_BY_MONTH for part in snapshot.parts(table) if part.rows]
        new, old = list[Part](), list[Part]()
        if moving := zone != snapshot.site.time_zone:
            _require_changeable(workspace, snapshot)
            old = [part for part in stored if _months(part, zone) != [part.month]]
            new = [piece for part in old for piece in _split(workspace, part, zone)]
            old += [part for table in _SCORES for part in snapshot.parts(table)]
        with workspace.write("change settings") as change:
            change.list_parts(new, replacing=old)
            yield change
            if moving and stored:
                change.summary += ". Stored times stay as they were read, and need scoring again"


def _require_changeable(workspace: Workspace, snapshot: Snapshot) -> None:
    workspace.require("change time zone")
    if closed := [
        month for (month,) in snapshot.rows("SELECT month FROM live_closings ORDER BY 1")
    ]:
        raise BotsieveError(
            "The time zone decides which month each click is billed in, so it cannot change "
            f"while a month is closed. Reopen {', '.join(closed)}, or use a new workspace."
        )


def _months(part: Part, zone: str) -> list[str]:
    """A file holds one month of some zone, so its ends and that month are all that it can touch."""
    ends = (local_time(end, zone) for end in (part.first_time, part.last_time) if end)
    return sorted({part.month, *(f"{end:%Y-%m}" for end in ends)})


def _split(workspace: Workspace, part: Part, zone: str) -> Iterator[Part]:
    with workspace.read().cursor() as cursor:
        rows = cursor.read_parquet(str(workspace.path / part.path), hive_partitioning=False)
        for month in _months(part, zone):
            period = Period.of_month(month, zone)
            within = rows.filter(f"time >= '{period.start}' AND time < '{period.end}'")
            piece = workspace.stage(part.table_name, month, within.order("time"), part.tag)
            if piece.rows:
                yield piece
