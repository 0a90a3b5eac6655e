from datetime import datetime

import pytest

from botsieve import import_clicks, score_month
from botsieve.billing.closing import close_month, prepare_closing, reopen_month
from botsieve.errors import BotsieveError
from botsieve.ingest.history import take_back
from botsieve.review.decisions import decide_clicks
from botsieve.review.queue import queued_clicks
from botsieve.settings import change_settings
from review.flagging import scored, tally, visits

LOG = """click_id,time,ip,store_id,price,user_agent
early,2025-11-01 03:00,192.0.2.1,s1,1,curl/8.5.0
middle,2025-11-15 12:00,192.0.2.1,s1,10,curl/8.5.0
late,2025-12-01 00:30,192.0.2.1,s1,100,curl/8.5.0
"""


def move(workspace, zone):
    change_settings(workspace, "site", {"time_zone": zone})


def filed(workspace, table="clicks"):
    return sorted((part.month, part.rows) for part in workspace.read().parts(table))


@pytest.fixture
def log(workspace, tmp_path):
    (file := tmp_path / "clicks.csv").write_text(LOG)
    import_clicks(workspace, [file])
    return file


def test_clicks_keep_their_instants_and_go_to_the_new_zones_months(workspace, log):
    assert filed(workspace) == [("2025-11", 2), ("2025-12", 1)]
    move(workspace, "America/New_York")
    assert filed(workspace) == [("2025-10", 1), ("2025-11", 1), ("2025-11", 1)]
    first = "SELECT min(time) FROM clicks"
    assert workspace.read().value(first) == datetime(2025, 11, 1, 2)

    take_back(workspace, 1)
    import_clicks(workspace, [log])
    assert filed(workspace) == [("2025-11", 2), ("2025-12", 1)]
    assert workspace.read().value(first) == datetime(2025, 11, 1, 7)


@pytest.mark.slow
def test_scores_go_and_decisions_follow_their_clicks(workspace, log):
    score_month(workspace, "2025-12")
    decide_clicks(workspace, queued_clicks(workspace, "2025-12"), "spam", "A script")
    move(workspace, "America/New_York")
    assert (filed(workspace, "click_scores"), filed(workspace, "click_flags")) == ([], [])
    assert filed(workspace, "decided_clicks") == [("2025-11", 1)]
    score_month(workspace, "2025-11")
    assert tally(workspace) == {"open": 1, "confirmed": 1}


@pytest.mark.slow
def test_a_closed_month_holds_the_zone_but_not_the_other_settings(workspace):
    scored(workspace, visits(2, cause=None))
    close_month(workspace, prepare_closing(workspace, "2025-11"))
    with pytest.raises(BotsieveError, match="Reopen 2025-11"):
        move(workspace, "UTC")
    change_settings(workspace, "site", {"time_zone": "Europe/Stockholm", "neighbours": "FI"})
    assert filed(workspace, "click_scores") == [("2025-11", 2)]
    reopen_month(workspace, "2025-11", "The zone was wrong")
    move(workspace, "UTC")
    assert workspace.read().site.time_zone == "UTC"
