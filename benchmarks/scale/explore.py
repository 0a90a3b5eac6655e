"""What a press on Explore costs the library, beside one bare count of the same files."""

import time
from collections.abc import Callable
from functools import partial

import pandas as pd

from botsieve.insight.exploring import explore
from botsieve.review.search import find_clicks
from botsieve.workspace import Workspace

_LISTS = ("source", "store_name", "host", "campaign")
_PRESSES = {
    "The whole month, again": "",
    "A source with 2% of the clicks": "source = klickbonus",
    "The largest source": "source = search.example",
    "All but one country": "country != SE",
    "An hour": "hour = 3",
    "A word in the referrer": 'referrer contains "ptc"',
    "The flagged clicks": "flagged = true",
}


def press_seconds(workspace: Workspace) -> pd.DataFrame:
    snapshot = workspace.read()
    month = snapshot.period(snapshot.months("clicks")[-1])
    bare = "SELECT store_name, count(*) FROM clicks WHERE time >= $start AND time < $end GROUP BY 1"
    steps: dict[str, Callable[[], object]] = {
        "A bare count by store": partial(snapshot.rows, bare, **month.bounds),
        "The first visit": partial(explore, snapshot, month, "", _LISTS),
        **{
            name: partial(explore, snapshot, month, where, _LISTS)
            for name, where in _PRESSES.items()
        },
        "The whole month, by address": partial(explore, snapshot, month, "", ["ip"]),
        "That source's rows": partial(find_clicks, workspace, month, "source = klickbonus", 20_000),
    }
    return pd.DataFrame({name: _seconds(step) for name, step in steps.items()}).T


def _seconds(step: Callable[[], object]) -> dict[str, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    step()
    return {"seconds": time.perf_counter() - wall, "of CPU": time.process_time() - cpu}
