import pytest

from botsieve.review.decisions import decide_clicks
from botsieve.review.spot_checks import Missed, spot_check
from botsieve.settings import change_settings
from review.flagging import MONTH, scored, visits


@pytest.mark.slow
def test_a_steady_draw_of_unflagged_clicks_estimates_the_missed_spam(workspace):
    unflagged = visits(1000, cause=None)
    scored(workspace, unflagged, visits(500), visits(500, cause=None, label=1))
    change_settings(workspace, "review", {"spot_checks": 20})
    check = spot_check(workspace, MONTH)
    drawn = list(check.clicks["click_id"])
    assert len(drawn) == 20 and set(drawn) < set(unflagged["click_id"])
    assert drawn != sorted(drawn)
    assert (check.population, check.missed()) == (1000, None)

    decide_clicks(workspace, check.clicks[:1], "spam", "a bot")
    decide_clicks(workspace, check.clicks[1:10], "ham", "people")
    decide_clicks(workspace, check.clicks[15:], "spam", "found by a search, so out of turn")
    check = spot_check(workspace, MONTH)
    assert list(check.clicks["click_id"]) == drawn
    # Clopper-Pearson for 1 in 10 is 0.25% to 44.5%.
    assert check.missed() == Missed(100, 3, 445)


def test_an_empty_month_has_nothing_to_check(workspace):
    check = spot_check(workspace, MONTH)
    assert (len(check.clicks), check.population, check.missed()) == (0, 0, None)


def test_a_month_with_fewer_clicks_than_the_draw_offers_them_all(workspace):
    scored(workspace, unflagged := visits(40, cause=None))
    drawn = spot_check(workspace, MONTH).clicks
    assert sorted(drawn["click_id"]) == list(unflagged["click_id"])
