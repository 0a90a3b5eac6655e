from datetime import date, datetime

import pandas as pd
import pytest

from botsieve.errors import BotsieveError
from botsieve.review.decisions import decide_user
from botsieve.users.finding import Match, find_trail, linked_trail, user_weeks
from builders import store
from users.trails import WEEK, requests, scores

LATER = date(2025, 11, 10)


@pytest.fixture
def snapshot(workspace):
    rows = [
        requests("00:00 1 1", ip="2001:db8::1"),
        requests("00:00 1 1", "00:01 1 1", day=LATER, ip="192.0.2.1"),
        requests("12:00 1 1", user="bo", ip="2001:db8::1"),
    ]
    store(workspace, "requests", pd.concat(rows))
    return workspace.read()


@pytest.mark.parametrize(
    ("link", "match"),
    [
        ({"user": "anna"}, Match("anna", LATER)),
        ({"user": "anna", "week": "2025-11-03"}, Match("anna", WEEK)),
        ({"user": "anna", "week": "2025-11-09"}, Match("anna", WEEK)),
        ({"user": "anna", "week": "2020-01-01"}, Match("anna", WEEK, 0, date(2019, 12, 30))),
        ({"user": "anna", "ip": "2001:db8::1", "at": "2025-11-03T12:00"}, Match("anna", WEEK)),
        ({"user": "new", "ip": "2001:db8::1", "at": "2025-11-03T12:00"}, Match("bo", WEEK, 2)),
        ({"ip": "2001:DB8:0::1", "at": "2025-11-03T05:00:00Z"}, Match("anna", WEEK, 2)),
        ({"ip": "2001:db8::1", "at": "2025-11-03T05:00:00-02:00"}, Match("bo", WEEK, 2)),
        ({"ip": "192.0.2.1"}, Match("anna", LATER, 1)),
        ({"ip": "192.0.2.1", "at": "2025-11-08T23:59"}, None),
        ({"ip": "192.0.2.1", "at": "0001-01-01"}, None),
        ({"ip": "not an address"}, None),
        ({}, None),
    ],
)
def test_a_link_finds_the_user_by_id_and_else_by_address_and_time(snapshot, link, match):
    assert linked_trail(snapshot, link) == match


def test_a_click_opens_the_week_of_the_nearest_request(snapshot):
    assert find_trail(snapshot, "anna", None, datetime(2025, 11, 9)) == Match("anna", LATER)


def test_a_link_with_a_broken_time_says_how_to_write_one(snapshot):
    with pytest.raises(BotsieveError, match="week=2025-11-03"):
        linked_trail(snapshot, {"user": "anna", "week": "last"})


def test_weeks_have_their_score_and_verdict_where_there_is_one(workspace, snapshot):
    store(workspace, "user_scores", scores("anna 2025-11-03 0.75", "bo 2025-11-10 0.9"))
    decide_user(workspace, "anna", [LATER], "ham", "A courier")
    weeks = user_weeks(workspace.read(), "anna")
    assert list(weeks.index) == [LATER, WEEK]
    assert weeks.loc[LATER].dropna().to_dict() == {"flagged": False, "verdict": "ham"}
    assert weeks.loc[WEEK].dropna().to_dict() == {"score": 0.75, "flagged": True}
