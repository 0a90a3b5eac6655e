"""Stretches of flagged clicks, stored as a scoring run would leave them."""

import itertools

import pandas as pd

from botsieve.models.clicks.staleness import ScoringInputs
from botsieve.review.queue import queued_clicks
from botsieve.views.case import local_times

MONTH = "2025-11"
_OUTDATED = ScoringInputs(basis="", last_import=None).model_dump_json()
_numbers = itertools.count()


def visits(count, ip="192.0.2.1", cause="model", *, start="2025-11-03 10:00", **columns):
    """Clicks a minute apart. `ip` may be a list to rotate through, and `cause` None."""
    addresses = [ip] if isinstance(ip, str) else ip
    usual = {"store_id": "s1", "price": 2, "score": 0.9, "user_agent": "Firefox"}
    return pd.DataFrame(
        {
            "click_id": [f"c{next(_numbers):06}" for _ in range(count)],
            "time": pd.date_range(start, periods=count, freq="min"),
            "ip": [addresses[n % len(addresses)] for n in range(count)],
            "cause": cause,
            "model_id": "m1",
            "provisional": False,
            **usual | columns,
        }
    )


def scored(workspace, *stretches):
    """Store the clicks, their scores and their flags. A click given twice has two causes."""
    rows = pd.concat(stretches, ignore_index=True)
    clicks = rows.drop_duplicates("click_id")
    tables = {"clicks": clicks, "click_scores": clicks, "click_flags": rows.dropna(subset="cause")}
    parts = [
        workspace.stage(table, f"{month}", part, _OUTDATED)
        for table, some in tables.items()
        for month, part in some.groupby(
            local_times(some["time"], "Europe/Stockholm").dt.to_period("M")
        )
    ]
    with workspace.write("test") as change:  # one write, since each costs a new snapshot
        change.list_parts(parts)


def tally(workspace, column="status", month=MONTH):
    """How many of the queue's clicks have each value."""
    return queued_clicks(workspace, month)[column].value_counts().to_dict()
