import pytest

from botsieve.review.decisions import decide_clicks, undo
from botsieve.review.queue import queued_clicks
from review.flagging import MONTH, scored, tally, visits

OCTOBER = "2025-10-06 10:00"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("november", "status"),
    [
        ({"count": 20}, "resting"),
        ({"count": 21}, "open"),
        ({"count": 10, "cause": "data_centre"}, "open"),
        ({"count": 10, "store_id": "s2"}, "open"),
        ({"count": 10, "ip": "192.0.2.2"}, "open"),
    ],
)
def test_a_cleared_source_comes_back_only_with_new_behaviour(workspace, november, status):
    scored(workspace, visits(10, start=OCTOBER), visits(**november))
    decide_clicks(workspace, queued_clicks(workspace, "2025-10"), "ham", "our own office")
    assert tally(workspace) == {status: november["count"]}


@pytest.mark.slow
def test_later_clicks_of_the_same_month_rest_until_the_clearing_is_undone(workspace):
    scored(workspace, visits(10))
    cleared = decide_clicks(workspace, queued_clicks(workspace, MONTH), "ham", "our own office")
    scored(workspace, visits(5, start="2025-11-20"))
    assert tally(workspace) == {"cleared": 10, "resting": 5}
    undo(workspace, cleared.decision_id)
    assert tally(workspace) == {"open": 15}


def test_clicks_left_out_of_a_clearing_stay_open(workspace):
    scored(workspace, visits(10))
    decide_clicks(workspace, queued_clicks(workspace, MONTH)[:8], "ham", "people")
    assert tally(workspace) == {"cleared": 8, "open": 2}


@pytest.mark.slow
def test_a_source_that_was_partly_confirmed_does_not_rest(workspace):
    scored(workspace, visits(10, start=OCTOBER), visits(3))
    october = queued_clicks(workspace, "2025-10")
    decide_clicks(workspace, october[:5], "spam", "a bot")
    decide_clicks(workspace, october[5:], "ham", "its neighbours")
    assert tally(workspace) == {"open": 3}


@pytest.mark.slow
def test_clearing_a_months_double_clicks_says_nothing_of_the_next(workspace):
    scored(workspace, *(visits(2, cause="repeat_click", start=day) for day in (OCTOBER, MONTH)))
    decide_clicks(workspace, queued_clicks(workspace, "2025-10"), "ham", "people")
    assert tally(workspace) == {"open": 2}
