"""The ways to fit a model that `--model` chooses between."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from botsieve.errors import BotsieveError
from botsieve.models.examples import Examples
from botsieve.models.fitting import Recipe
from botsieve.models.reference import fit_bagging, fit_logistic, fit_network
from botsieve.models.trees import Trees, fit_trees
from botsieve.progress import Progress, silent

_TREES = 140
DEFAULT_PARAMETERS = {"eta": 0.15, "max_depth": 7, "colsample_bytree": 0.15, "max_bin": 64}
DAMPING = 0.25


def fit_default(
    examples: Examples,
    watched: Examples | None = None,
    progress: Progress = silent,
    *,
    damping: float = DAMPING,
    parameters: Mapping[str, Any] = DEFAULT_PARAMETERS,
) -> tuple[Trees, list[float]]:
    """Class weights, after dividing each source's by its size to the power of `damping`.

    Otherwise the trees would learn the few largest bots by heart, and little about the next one.
    """
    size = examples.rows.groupby(["source", "label"])["weight"].transform("sum").to_numpy()
    damped = examples.weighted(examples.weight / size**damping).balanced()
    return fit_trees(
        damped, watched, progress, trees=_TREES, parameters=parameters, quick_bins=True
    )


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
