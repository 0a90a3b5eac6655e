"""Tiny logs that can be checked by eye, stored without passing the importer, and shared set-up."""

import pandas as pd
import pytest
from filelock import FileLock

from botsieve.workspace import Workspace


def clicks(*lines, day="2025-11-03", **columns):
    """`clicks("10:00 192.0.2.1 store1", "10:04:30 192.0.2.1 store2")`. Times are UTC."""
    rows = pd.DataFrame([line.split() for line in lines], columns=["time", "ip", "store_id"])
    rows["time"] = pd.to_datetime(day + " " + rows["time"], format="mixed")
    rows["click_id"] = [f"{day}-{number}" for number in range(len(rows))]
    return rows.assign(**columns)


def store(workspace, table, rows):
    """Add rows to a bulk table. Columns that they lack stay empty."""
    time = rows["time"] if "time" in rows else pd.to_datetime(rows["period_start"])
    zone = workspace.read().site.time_zone
    months = time.dt.tz_localize("UTC").dt.tz_convert(zone).dt.strftime("%Y-%m")
    parts = [workspace.stage(table, month, part) for month, part in rows.groupby(months)]
    with workspace.write("test") as change:
        change.list_parts(parts)


def built_once(folder, *steps, actor="set-up"):
    """The workspace in the folder after each `step(workspace, folder)`, taken by one worker."""
    workspace = Workspace(folder / "workspace", actor)
    for step in steps:
        done = folder / f"{step.__name__}.done"
        with FileLock(done.with_suffix(".lock")):
            if not done.exists():
                step(workspace, folder)
                done.touch()
    return workspace


def slow_but_first(cases):
    """For `parametrize`: `make test` runs the first case, and leaves the others to the slow run."""
    first, *others = cases
    return [first, *(pytest.param(case, marks=pytest.mark.slow) for case in others)]
