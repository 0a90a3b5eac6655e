from datetime import date, timedelta

import pandas as pd
import pytest

from botsieve.models.aanet.curriculum import weeks_before
from botsieve.models.aanet.next_week import next_week
from botsieve.models.aanet.settings import AanetSettings
from builders import store
from models.aanet.weeks import START, visit

SUNDAY_AFTER = START + timedelta(days=13, hours=12)


@pytest.fixture
def outcomes(workspace):
    """Of 30 browsers, 20 return and 10 of those buy. Two more bought twice; one is very busy."""
    visits = [visit(f"u{number:02}", ["/home"]) for number in range(30)]
    visits += [visit(f"u{number:02}", ["/home"], SUNDAY_AFTER) for number in range(20)]
    visits += [visit(f"u{number:02}", ["/purchase"], SUNDAY_AFTER) for number in range(10)]
    visits += [visit("regular", ["/purchase"] * 2), visit("busy", ["/purchase"] * 301)]
    store(workspace, "requests", pd.concat(visits))
    snapshot = workspace.read()
    return lambda until=None, **settings: next_week(
        snapshot, weeks_before(snapshot, until), AanetSettings(**settings)
    )


def test_the_target_is_a_purchase_in_the_following_week(outcomes):
    found = outcomes()
    assert found.target == "buys"
    assert found.rows["source"][found.rows["buys"]].tolist() == [f"u0{n}" for n in range(10)]


def test_a_log_without_the_purchase_action_uses_returning(outcomes):
    found = outcomes(purchase_action="/checkout")
    assert (found.target, found.rows["returns"].sum()) == ("returns", 20)


@pytest.mark.parametrize(
    ("rule", "kept"),
    [
        ({}, {"busy"}),
        ({"well_behaved_actions": []}, {"busy", "regular"}),
        ({"well_behaved_at_least": 3}, {"busy", "regular"}),
        ({"well_behaved_at_most": 301}, set()),
    ],
)
def test_well_behaved_users_are_left_out_by_a_rule_that_can_be_set(outcomes, rule, kept):
    assert set(outcomes(**rule).rows["source"]) & {"busy", "regular"} == kept


def test_a_following_week_that_is_cut_short_teaches_nothing(outcomes):
    assert outcomes(until=date(2025, 11, 15)) is None
