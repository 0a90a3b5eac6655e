from datetime import date, datetime

import pandas as pd
import pytest

from users.trails import requests, stored_trail


def test_a_trail_is_one_users_local_week_in_order(workspace):
    rows = [
        requests("22:59 1 1", "23:00 2 2", day=date(2025, 11, 2)),
        requests("23:00 5 5", "22:59 4 4", day=date(2025, 11, 9)),
        requests("10:00 9 9", user="bo"),
    ]
    trail = stored_trail(workspace, pd.concat(rows))
    assert list(trail.requests["lat"]) == [2, 4]
    assert trail.span == (datetime(2025, 11, 3), datetime(2025, 11, 10))


def test_a_jump_is_measured_from_the_last_position(workspace):
    rows = requests("10:00:01 59 18", "10:00:30 nan nan", "10:01:01 60 18", "10:05 60 18.01")
    trail = stored_trail(workspace, rows)
    assert trail.jumps.to_dict("records") == [
        {"first": 0, "last": 2, "km": pytest.approx(111.2, abs=0.1), "gap_s": 60}
    ]
    assert list(trail.requests["mapped"]) == [True, False, True, True]


def test_a_stray_fix_is_no_jump_and_does_not_end_a_stop(workspace):
    trail = stored_trail(workspace, requests("10:00 59 18", "10:06 40 18", "10:12 59 18"))
    assert list(trail.requests["stray"]) == [False, True, False]
    assert trail.jumps.empty
    assert trail.stops.to_dict("records") == [{"first": 0, "last": 2, "duration_s": 720}]


@pytest.mark.parametrize(
    ("second", "stops"),
    [("10:10 59.002 18", 1), ("10:09 59.002 18", 0), ("10:10 59.003 18", 0), ("16:01 59 18", 0)],
)
def test_a_stop_is_ten_minutes_within_250_metres_with_no_long_silence(workspace, second, stops):
    assert len(stored_trail(workspace, requests("10:00 59 18", second)).stops) == stops


def test_a_trail_without_coordinates_has_no_map(workspace):
    trail = stored_trail(workspace, requests("10:00 nan nan", "10:30 nan nan", country="NO"))
    assert not trail.has_map
    assert trail.stops.empty and trail.jumps.empty
    assert trail.commonest("country") == ["NO"]


def test_playback_skips_idle_hours_and_comes_to_an_end(workspace):
    trail = stored_trail(workspace, requests("01:00 1 1", "01:01:30 1 1", "20:00 1 1"))
    moments = [trail.span[0]]
    for _ in range(4):
        moments.append(trail.moment_after(moments[-1], 0.1))
    assert [f"{moment:%H:%M}" for moment in moments] == [
        "02:00",
        "02:01",
        "02:02",
        "21:01",
        "21:01",
    ]
    assert len(trail.between(moments[0], moments[2])) == 2
