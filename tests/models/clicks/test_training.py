from datetime import date

import pandas as pd
import pytest

from botsieve.clicks.features import PAPER_FEATURES
from botsieve.errors import BotsieveError
from botsieve.models.clicks.examples import click_examples
from botsieve.models.clicks.scoring import score_clicks
from botsieve.models.clicks.training import training_examples
from botsieve.models.training import Plan, train
from botsieve.workspace import Workspace
from botsieve.workspace.period import ALWAYS
from builders import store
from models.market import market


@pytest.mark.slow
def test_an_empty_label_is_unknown_and_the_models_own_flags_are_no_labels(trained):
    store(trained, "clicks", market("2025-10-20", 5).assign(label=None))
    score_clicks(trained)
    assert len(click_examples(trained.read(), ALWAYS)) == 30 * 52


def test_thinned_classes_weigh_what_they_stand_for(trained):
    examples = click_examples(trained.read(), ALWAYS, most_of_a_class=400)
    assert (examples.label.sum(), len(examples)) == (360, pytest.approx(760, abs=50))
    assert examples.weight @ ~examples.label == pytest.approx(1200, rel=0.12)


def test_nothing_after_the_last_day_is_seen_and_no_user_agent(tmp_path):
    clicks = market(days=8).assign(ip="10.0.0.1")
    clicks["crawler"] = clicks.pop("label").map({1: "SomeBot"})
    learned = []
    for name, rows in {
        "plain": clicks[:260],
        "more": clicks.assign(user_agent=clicks.crawler),
    }.items():
        store(workspace := Workspace(tmp_path / name), "clicks", rows)
        learned.append(
            training_examples(workspace.read(), date(2025, 9, 25), "default", None, "declared")
        )
    assert learned[0].label.sum() == 60
    pd.testing.assert_frame_equal(learned[0].features, learned[1].features)


@pytest.mark.parametrize(("features", "count"), [(None, 315), ("top65", 65)])
def test_the_thesiss_models_read_its_features_and_can_be_trained_again(trained, features, count):
    card = train(trained, Plan(subject="clicks", model="xgboost", features=features))
    assert len(card.features) == count and set(card.features) <= set(PAPER_FEATURES)
    assert Plan.of(card) == Plan(subject="clicks", model="xgboost", features=features or "paper")


def test_no_labels_and_an_unknown_model_get_a_message(workspace):
    store(workspace, "clicks", market(days=2).assign(label=None))
    with pytest.raises(BotsieveError, match="No click in that period has a label"):
        train(workspace, Plan(subject="clicks"))
    with pytest.raises(BotsieveError, match=r"no model 'aanet' for clicks. Choose from: default"):
        train(workspace, Plan(subject="clicks", model="aanet"))
