from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from botsieve.behaviour.signals import SIGNALS
from botsieve.errors import BotsieveError
from botsieve.models.registry import STARTERS, read_model, set_threshold
from botsieve.models.users.explaining import explain_user
from botsieve.models.users.scoring import score_requests, score_users
from botsieve.models.users.sentences import describe, topic_of
from botsieve.users import batches
from builders import store
from users.trails import WEEK, lattice, requests, shaped

STARTER = read_model(STARTERS / "users")
COMMUTE = ([0] * 8 + [5 + 2j] * 9 + [0] * 7) * 3


def log():
    people = [shaped(np.multiply(COMMUTE, n), f"person {n}", 3600) for n in range(1, 5)]
    return pd.concat([*people, shaped(lattice(), "bot")], ignore_index=True)


def stored_scores(workspace):
    return workspace.read().frame("FROM user_scores ORDER BY user_id, period_start")


def test_a_log_of_only_users_times_and_coordinates_is_scored_and_explained(workspace):
    store(workspace, "requests", log())

    assert score_users(workspace) == 5

    [bot] = stored_scores(workspace).query("flagged").itertuples()
    assert (bot.user_id, bot.pattern, bot.requests) == ("bot", "grid search", 144)
    explanation = explain_user(workspace, "bot", WEEK)
    assert explanation.score == pytest.approx(bot.score, abs=1e-4)
    assert explanation.for_spam(1) == [bot.top_reason]
    with pytest.raises(BotsieveError, match="no score for the week of 2025-11-10"):
        explain_user(workspace, "bot", WEEK + timedelta(days=7))


@pytest.mark.slow
def test_only_weeks_with_new_requests_or_a_new_threshold_are_scored_again(workspace):
    store(workspace, "requests", log())
    assert (score_users(workspace), score_users(workspace)) == (5, 0)

    store(workspace, "requests", requests("10:00 59 18", day=date(2025, 11, 12)))
    assert score_users(workspace) == 1

    set_threshold(workspace, STARTER.card.model_id, 1e-12)
    assert score_users(workspace) == 6
    assert list(stored_scores(workspace)["flagged"]) == [True] * 6


@pytest.mark.slow
def test_a_week_begins_at_local_midnight_and_belongs_to_both_its_months(workspace):
    rows = requests("22:59 59 18", "23:00 59 18", day=date(2025, 11, 2))
    store(workspace, "requests", rows)

    assert (score_users(workspace, "2025-10"), score_users(workspace, "2025-11")) == (1, 2)

    mondays = stored_scores(workspace)["period_start"].dt.date
    assert list(mondays) == [date(2025, 10, 27), date(2025, 11, 3)]
    with pytest.raises(BotsieveError, match="no requests in 2025-12"):
        score_users(workspace, "2025-12")


@pytest.mark.slow
def test_a_table_scores_as_it_does_in_a_workspace_in_batches(workspace, monkeypatch):
    alone = score_requests(STARTER, log(), "Europe/Stockholm").to_pandas()
    monkeypatch.setattr(batches, "BATCH_REQUESTS", 100)
    store(workspace, "requests", log())
    score_users(workspace)

    assert len(workspace.read().parts("user_scores")) > 1
    columns = ["user_id", "score", "flagged", "requests", "lat"]
    assert alone[columns].to_dict("list") == stored_scores(workspace)[columns].to_dict("list")
    assert score_users(workspace) == 0


def test_a_table_without_requests_is_refused():
    with pytest.raises(BotsieveError, match="no requests"):
        score_requests(STARTER, log().head(0))


def test_every_feature_has_a_sentence():
    for feature in [*STARTER.card.features, "action_share:/a/{id}", "parameter_entropy:q"]:
        assert topic_of(feature)
        assert ("; typical is " in describe(feature, 0.5, 0.25)) == (feature not in SIGNALS)
    assert describe("lattice_fit", 0.96, 0.04) == "The spots fit a grid to 96%; typical is 4%"
    assert describe("action_share:/a/{id}", 1, None) == "100% of the requests go to “/a/{id}”"
