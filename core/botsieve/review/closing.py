"""Closing a month."""

from botsieve.workspace.queries import Queries


def is_closed(snapshot: Queries, month: str) -> bool:
    return bool(snapshot.value("SELECT count(*) FROM live_closings WHERE month = $m", m=month))
