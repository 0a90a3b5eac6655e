from datetime import date, datetime

import pandas as pd
import pytest

from botsieve.errors import BotsieveError
from botsieve.models.registry import starter_card
from botsieve.review.challenges import rounds
from botsieve.review.challenges.rounds import draw_challenges, list_rounds
from botsieve.review.decisions import decide_user
from botsieve.review.list_changes import add_entry
from builders import store
from review.challenges.town import WEEK, challenged


def test_a_round_is_the_models_hits_and_a_random_sample_of_the_rest(town):
    drawn = draw_challenges(town, random=30, seed=0)
    assert (drawn.week, drawn.hits, drawn.random, drawn.answered) == (WEEK, 80, 30, 0)
    users = challenged(town)
    ranks = users["user_id"].str[-1].groupby(users["chosen_as"]).agg(set)
    assert ranks.to_dict() == {"hit": set("89"), "random": set("01234567")}
    assert users["user_id"].is_unique and users["challenge_id"].is_unique


def test_a_limit_keeps_the_highest_scores(town):
    draw_challenges(town, random=0, most_hits=40)
    assert challenged(town)["user_id"].str[-1].tolist() == ["9"] * 40


@pytest.mark.slow
def test_nobody_allowed_decided_or_challenged_is_troubled(town):
    add_entry(town, "allow", "user", "00-9", "a partner")
    decide_user(town, "01-9", [WEEK], "ham", "a courier")
    assert draw_challenges(town, random=20).hits == 78
    assert draw_challenges(town, random=1000).random == 300
    with pytest.raises(BotsieveError, match="Nobody is left"):
        draw_challenges(town)
    assert [each.round_id for each in list_rounds(town.read())] == [2, 1]


def test_a_comparison_deals_whole_cells_and_each_model_chooses_in_its_own(town):
    draw_challenges(town, random=0)
    draw_challenges(town, random=0, rival_id="new", seed=0)
    draw_challenges(town, random=0, rival_id="new", seed=1, most_hits=30)
    users = challenged(town, 2)
    squares = users.groupby([users["user_id"].str[:2], "model_id"])["user_id"].agg(
        lambda ids: "".join(ids.str[-1])
    )
    assert squares.index.get_level_values(0).is_unique
    assert squares.groupby("model_id").value_counts().to_dict() == {
        ("new", "6789"): 20,
        ("old", "89"): 20,
    }
    limited = challenged(town, 3)
    assert limited["model_id"].value_counts().to_dict() == {"old": 15, "new": 15}
    both = limited.merge(users, on="user_id")
    assert (both["model_id_x"] != both["model_id_y"]).any()


def test_users_with_no_position_are_dealt_in_a_bounded_number_of_cells(town, monkeypatch):
    monkeypatch.setattr(rounds, "_MOST_CELLS", 6)
    users = pd.DataFrame({"user_id": [f"w{number}" for number in range(100)]})
    store(town, "requests", users.assign(time=datetime(2025, 11, 12)))
    draw_challenges(town, rival_id="new")
    arms = "SELECT count(*), sum(users) FROM challenge_cells GROUP BY model_id"
    assert town.read().rows(arms) == [(3, 50), (3, 50)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"week": date(2025, 10, 1)}, "no requests in the week of 2025-09-29"),
        ({"rival_id": "old"}, "other than the active one"),
        ({"rival_id": starter_card("clicks").model_id}, "a model of users"),
        ({"rival_id": "other"}, "no model 'other'"),
        ({"random": -1}, "below zero"),
    ],
)
def test_a_round_that_cannot_be_drawn_is_explained(town, options, message):
    with pytest.raises(BotsieveError, match=message):
        draw_challenges(town, **options)
    assert list_rounds(town.read()) == []
