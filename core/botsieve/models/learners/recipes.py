"""The ways to fit a model that `--model` chooses between."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from botsieve.errors import BotsieveError
from botsieve.models.cards import Predictor
from botsieve.models.examples import Examples
from botsieve.models.learners.fitting import Recipe
from botsieve.models.learners.network_history import NetworkHistory, TreesWithHistory
from botsieve.models.learners.thesis_baselines import fit_bagging, fit_logistic, fit_network
from botsieve.models.learners.trees import Trees, fit_trees
from botsieve.models.learners.with_signals import WithSignals, signal_count, sum_of_signals
from botsieve.progress import Progress, silent

_TREES = 140
DEFAULT_PARAMETERS: dict[str, Any] = {
    "eta": 0.15,
    "max_depth": 6,
    "colsample_bytree": 0.3,
    "max_bin": 64,
}


def fit_default(
    examples: Examples,
    watched: Examples | None = None,
    progress: Progress = silent,
    *,
    parameters: Mapping[str, Any] = DEFAULT_PARAMETERS,
) -> tuple[Predictor, list[float]]:
    signals = signal_count(examples.names)
    history, as_known = NetworkHistory.learn(examples)
    trees, curve = fit_trees(
        as_known.balanced(),
        history.fill_examples(watched) if watched else None,
        progress,
        trees=_TREES,
        parameters=parameters,
        quick_bins=True,
        start=(lambda rows: sum_of_signals(rows.values, signals)) if signals else None,
    )
    fitted = TreesWithHistory(trees, history)
    return WithSignals(fitted, signals) if signals else fitted, curve


def _fit_xgboost(
    examples: Examples, watched: Examples | None, progress: Progress
) -> tuple[Trees, list[float]]:
    return fit_trees(examples.balanced(), watched, progress, trees=_TREES, parameters={})


RECIPES = {
    "default": Recipe("default", fit_default),
    "xgboost": Recipe("xgboost", _fit_xgboost, tuned=False),
    "bagging": Recipe("bagging", fit_bagging, tuned=False),
    "logistic": Recipe("logistic", fit_logistic, tuned=False),
    "network": Recipe("network", fit_network, tuned=False),
}


def recipe_named(name: str) -> Recipe:
    if name not in RECIPES:
        raise BotsieveError(f"There is no model {name!r}. Choose from: {', '.join(RECIPES)}.")
    return RECIPES[name]


def most_important(examples: Examples, count: int) -> Sequence[str]:
    """The features with the most gain in the thesis's XGBoost, in their usual order."""
    trees, _ = _fit_xgboost(examples, None, silent)
    gain = trees.booster.get_score(importance_type="total_gain")
    names = examples.features.columns
    ranked = pd.Series([gain.get(f"f{column}", 0) for column in range(len(names))])
    return list(names[ranked.nlargest(count).index.sort_values()])
