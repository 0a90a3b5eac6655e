from datetime import datetime

import pandas as pd
import pytest

from botsieve.settings import change_settings
from botsieve.workspace.period import local_time
from builders import slow_but_first

# Rules that changed lately, half an hour of summer time, two changes in a month, and none at all.
ZONES = ["America/Vancouver", "Australia/Lord_Howe", "Africa/Cairo", "UTC"]


@pytest.mark.parametrize("zone", slow_but_first(ZONES))
def test_a_query_and_python_agree_on_the_wall_clock(workspace, zone):
    change_settings(workspace, "site", {"time_zone": zone})
    hours = pd.date_range("2010", "2011", freq="30min").union(
        pd.date_range("2026", "2027", freq="h")
    )
    days = pd.date_range("1990", "2100", freq="5D")
    given = pd.DataFrame({"time": hours.union(hours - pd.Timedelta("1us")).union(days)})
    found = workspace.read().rows("SELECT time::TIMESTAMP, local(time) FROM given", given=given)
    assert len(found) == len(given)
    assert [time for time, wall in found if wall != local_time(time, zone)] == []


def test_a_missing_time_and_one_beyond_all_rules_have_a_wall_clock_too(workspace):
    found = workspace.read().rows("SELECT local(NULL::TIMESTAMP), local(TIMESTAMP '1960-01-01')")
    assert found == [(None, datetime(1960, 1, 1, 1))]
