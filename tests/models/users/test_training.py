from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from botsieve.errors import BotsieveError
from botsieve.models.registry import active_card
from botsieve.models.users.scoring import score_users
from botsieve.models.users.training import labelled_weeks, train_users, week_labels
from botsieve.review.decisions import decide_user
from botsieve.users.weeks import week_period
from builders import store
from users.trails import WEEK, lattice, requests, shaped

LAST_WEEK = WEEK + timedelta(weeks=2)


def labels(workspace, origin="stored"):
    week = week_period(WEEK, "Europe/Stockholm")
    return week_labels(workspace.read(), week, origin).to_dict()


def price_thieves():
    """Three weeks in which only the page that they ask for gives a third of the users away."""
    return pd.concat(
        requests(
            *("10:00 nan nan", f"10:{n + 1:02} nan nan"),
            user=f"user {n}",
            day=WEEK + timedelta(weeks=week),
            action="/prices" if n % 3 == 0 else "/home",
            label=int(n % 3 == 0),
        )
        for week in range(3)
        for n in range(45)
    )


@pytest.mark.slow
def test_an_analyst_outranks_an_import_and_nobody_else_gives_a_label(workspace):
    imported = {"anna": 1, "bo": 0, "cia": None, "dan": None}
    rows = [requests("10:00 59 18", user=user, label=label) for user, label in imported.items()]
    store(workspace, "requests", pd.concat(rows).astype({"label": "Int8"}))
    assert labels(workspace) == {"anna": True, "bo": False}

    decide_user(workspace, "anna", [WEEK], "ham", "A courier")
    for user, method in (("anna", "standing"), ("cia", "standing"), ("dan", "automatic")):
        made = decide_user(workspace, user, [WEEK], "spam", "By a rule").decision_id
        with workspace.write("test") as change:
            change.execute(
                "UPDATE decisions SET method = $how WHERE decision_id = $made",
                how=method,
                made=made,
            )

    assert labels(workspace) == {"anna": False, "bo": False}


def test_declared_labels_follow_the_user_agent_and_no_feature_does(workspace):
    agents = {
        "bot": ("Googlebot/2.1", "Googlebot"),
        "anna": ("Firefox", None),
        "mute": (None, None),
    }
    rows = [
        requests("10:00 59 18", user=user, user_agent=agent, crawler=crawler)
        for user, (agent, crawler) in agents.items()
    ]
    store(workspace, "requests", pd.concat(rows))

    assert labels(workspace, "declared") == {"anna": False, "bot": True}
    assert len(labelled_weeks(workspace.read(), None, "declared").features.drop_duplicates()) == 1


@pytest.mark.slow
def test_a_trained_model_finds_the_sites_own_crawlers_and_still_the_starters(workspace):
    grid = shaped(lattice(), "grid")
    store(workspace, "requests", price_thieves())
    store(workspace, "requests", grid.assign(time=grid["time"] + (LAST_WEEK - WEEK)))

    card = train_users(workspace, until=LAST_WEEK)
    score_users(workspace)

    assert (card.algorithm, card.rows, card.positives) == ("default", 90, 30)
    assert active_card(workspace, "users").model_id == card.model_id
    flagged = workspace.read().rows(
        "SELECT user_id FROM user_scores WHERE flagged AND period_start = $week", week=LAST_WEEK
    )
    assert set(np.ravel(flagged)) == {"grid", *(f"user {n}" for n in range(0, 45, 3))}


@pytest.mark.slow
def test_another_model_is_chosen_by_name_and_can_stay_inactive(workspace):
    store(workspace, "requests", price_thieves())
    assert train_users(workspace, model="xgboost", activate=None).algorithm == "xgboost"
    assert active_card(workspace, "users").starter


def test_training_without_labels_says_where_to_get_them(workspace):
    store(workspace, "requests", price_thieves())
    with pytest.raises(BotsieveError, match=r"No user is labelled before 2025-11-01.*themselves"):
        train_users(workspace, until=date(2025, 11, 1))
