from datetime import date

import numpy as np
import pytest

from botsieve.errors import BotsieveError
from botsieve.models.cards import MEASURED_ON
from botsieve.models.clicks.training import train_clicks
from botsieve.models.quality.comparison import (
    RANDOM_SPLIT,
    compare_models,
    last_comparison,
    models_to_compare,
    retrain,
    train_and_compare,
)
from botsieve.models.quality.evaluation import ALL, UNSEEN
from botsieve.models.registry import active_card, starter_card
from botsieve.models.training import Plan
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
    with pytest.raises(BotsieveError, match=f"{card.model_id} learned .* up to 2025-10-19"):
        compare_models(trained, [card.model_id])
    with pytest.raises(BotsieveError, match="labels on at least two later days"):
        retrain(trained, "clicks")


@pytest.mark.slow
def test_training_keeps_later_days_aside_and_ends_in_a_comparison(workspace):
    store(workspace, "clicks", market())
    said = train_and_compare(workspace, Plan(subject="clicks"))
    assert said.endswith("Compared on 2025-10-11 to 2025-10-19, by " + MEASURED_ON["stored"] + ".")
    compared = [model.model_id for model in last_comparison(workspace, "clicks").models]
    assert compared == [active_card(workspace, "clicks").model_id, starter_card("clicks").model_id]


@pytest.mark.slow
def test_an_active_model_that_saw_the_later_days_is_named_and_the_starter_stands_in(trained):
    knows_all = train_clicks(trained, model="logistic", activate=True).model_id
    said = train_and_compare(trained, Plan(subject="clicks", model="logistic"))
    assert said.endswith(f"the starter, as {knows_all} has learned from those days.")
    assert active_card(trained, "clicks").model_id == knows_all
    assert knows_all not in models_to_compare(trained, "clicks")


@pytest.mark.slow
def test_a_log_too_short_to_keep_days_aside_still_gives_a_model(workspace):
    store(workspace, "clicks", market(days=2))
    assert "too few to keep later days" in train_and_compare(workspace, Plan(subject="clicks"))
    with pytest.raises(BotsieveError, match="No click in that period") as refused:
        train_and_compare(workspace, Plan(subject="clicks"), until=date(2025, 9, 1))
    assert (refused.value.option, "--" in str(refused.value)) == ("labels", False)
