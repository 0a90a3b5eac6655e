from datetime import date

import numpy as np
import pytest

from botsieve.errors import BotsieveError
from botsieve.models.clicks.training import train_clicks
from botsieve.models.quality.comparison import (
    RANDOM_SPLIT,
    compare_models,
    last_comparison,
    retrain,
)
from botsieve.models.quality.evaluation import ALL, UNSEEN
from botsieve.models.registry import active_card
from builders import store
from models.market import market


@pytest.mark.slow
def test_models_are_judged_after_a_gap_on_days_that_neither_saw(trained):
    first = active_card(trained, "clicks")
    second = train_clicks(trained, until=date(2025, 10, 10), model="logistic")
    comparison = compare_models(trained, [first.model_id, second.model_id])

    assert (comparison.first_day, comparison.last_day) == (date(2025, 10, 11), date(2025, 10, 19))
    assert list(comparison.table()["On"]) == [ALL, UNSEEN, "2025-10", RANDOM_SPLIT] * 2
    assert [model.slices[0].figures.f1 for model in comparison.models] == [1, 1]
    assert last_comparison(trained, "clicks") == comparison


@pytest.mark.slow
def test_shuffled_labels_come_out_at_chance(workspace):
    clicks = market(days=60)
    store(
        workspace, "clicks", clicks.assign(label=np.random.default_rng(0).permutation(clicks.label))
    )
    card = train_clicks(workspace, until=date(2025, 10, 15))
    [model] = compare_models(workspace, [card.model_id], with_random_split=False).models
    assert model.slices[0].figures.auc == pytest.approx(0.5, abs=0.05)


@pytest.mark.slow
def test_retraining_shows_the_new_model_beside_the_active_one_and_replaces_nothing(trained):
    active = active_card(trained, "clicks")
    new, old = retrain(trained, "clicks").models
    assert old.model_id == active.model_id != new.model_id
    assert new.slices[0].figures.rows == old.slices[0].figures.rows > 0
    assert active_card(trained, "clicks") == active


def test_a_model_that_has_seen_every_label_can_be_neither_judged_nor_retrained(trained):
    card = train_clicks(trained, model="logistic", activate=True)
    with pytest.raises(BotsieveError, match="no such day has labels"):
        compare_models(trained, [card.model_id])
    with pytest.raises(BotsieveError, match="labels on at least two later days"):
        retrain(trained, "clicks")
