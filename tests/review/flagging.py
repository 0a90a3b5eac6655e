"""Stretches of flagged clicks, stored as a scoring run would leave them."""

import itertools

import pandas as pd

from botsieve.review.queue import queued_clicks
from builders import store

MONTH = "2025-11"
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
    store(workspace, "clicks", rows.drop_duplicates("click_id"))
    store(workspace, "click_scores", rows.drop_duplicates("click_id"))
    if rows["cause"].notna().any():
        store(workspace, "click_flags", rows.dropna(subset="cause"))


def tally(workspace, column="status", month=MONTH):
    """How many of the queue's clicks have each value."""
    return queued_clicks(workspace, month)[column].value_counts().to_dict()
