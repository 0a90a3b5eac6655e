from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from botsieve.errors import BotsieveError
from botsieve.models.cards import probability
from botsieve.models.examples import Examples
from botsieve.models.learners.fitting import Recipe, fit_model
from botsieve.models.learners.recipes import RECIPES, most_important
from botsieve.models.registry import read_model, write_model


def drawn(count, seed=0):
    """Rows whose true log-odds are known: only the first of four features tells."""
    draw = np.random.default_rng(seed)
    features = pd.DataFrame(draw.normal(size=(count, 4)), columns=list("abcd"), dtype="float32")
    label = draw.random(count) < probability(3 * features["a"].to_numpy() - 3)
    features.loc[::7, "d"] = np.nan
    time = pd.date_range("2025-09-01", "2025-09-30", count)
    rows = pd.DataFrame({"time": time, "source": range(count), "label": label, "weight": 1.0})
    return Examples(features, rows)


def fit(examples, recipe=RECIPES["default"]):
    return fit_model(examples, recipe, subject="clicks", labels="stored", gap=timedelta(hours=40))


@pytest.mark.slow
@pytest.mark.parametrize("name", RECIPES)
def test_each_model_learns_is_stored_without_pickle_and_explains_itself(name, tmp_path):
    model, later = fit(drawn(600), RECIPES[name]), drawn(20, seed=1).features
    assert model.card.held_out.auc > 0.8

    write_model(model, tmp_path)
    assert {file.suffix for file in tmp_path.iterdir()} <= {".json", ".ubj", ".safetensors"}
    stored = read_model(tmp_path)
    assert stored.card == model.card
    assert stored.score(later) == pytest.approx(model.score(later))

    added, base = stored.shap_values(later)
    assert probability(added.values.sum(1) + base) == pytest.approx(model.score(later), abs=1e-4)
    assert added.abs().mean().idxmax() == "a"


def test_the_thesiss_xgboost_has_140_trees_and_the_threshold_one_half():
    model = fit(drawn(400), RECIPES["xgboost"])
    assert model.predictor.booster.num_boosted_rounds() == 140
    assert (model.card.threshold, model.card.slope, model.card.intercept) == (0.5, 1, 0)


def test_scores_are_calibrated_after_ham_is_thinned():
    whole = drawn(30_000)
    thinned = whole.where(whole.label | (np.arange(len(whole)) % 10 == 0))
    model = fit(thinned.weighted(np.where(thinned.label, 1.0, 10.0)))
    later = drawn(10_000, seed=1)
    assert thinned.label.mean() > 0.65
    assert model.score(later.features).mean() == pytest.approx(later.label.mean(), abs=0.02)


def test_the_held_out_days_come_a_gap_after_the_others():
    seen = []

    def spy(examples, watched, progress):
        seen.append((examples, watched))
        return RECIPES["logistic"].fit(examples, watched, progress)

    fit(drawn(600), Recipe("logistic", spy))
    (earlier, later), (everything, _) = seen
    assert later.rows["time"].min() - earlier.rows["time"].max() >= timedelta(hours=40)
    assert (len(later), len(everything)) == (150, 600)


def test_the_most_important_feature_is_the_one_that_tells():
    assert most_important(drawn(600), 1) == ["a"]


def test_one_class_gets_a_message_that_says_what_is_needed():
    examples = drawn(100)
    with pytest.raises(BotsieveError, match=r"at least 10 clicks labelled spam .* there are 0 and"):
        fit(examples.where(~examples.label))
