"""Boosted trees, kept in XGBoost's own file format."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import xgboost

from botsieve.models.cards import Matrix
from botsieve.models.examples import Examples
from botsieve.models.quality.metrics import Floats
from botsieve.progress import Progress, silent

_FILE = "model.ubj"


@dataclass(frozen=True)
class Trees:
    booster: xgboost.Booster

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(xgboost.Booster(model_file=bytearray((folder / _FILE).read_bytes())))

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_bytes(self.booster.save_raw("ubj"))

    def log_odds(self, values: Matrix) -> Floats:
        return np.asarray(self.booster.inplace_predict(values, predict_type="margin"), dtype=float)

    def shap_values(self, values: Matrix) -> Floats:
        return self.booster.predict(xgboost.DMatrix(values), pred_contribs=True).astype(float)


def fit_trees(
    examples: Examples,
    watched: Examples | None = None,
    progress: Progress = silent,
    *,
    trees: int,
    parameters: Mapping[str, Any],
    monotone: Mapping[str, int] | None = None,
    quick_bins: bool = False,
    start: Callable[[Examples], Floats] | None = None,
) -> tuple[Trees, list[float]]:
    """The trees, and the loss on `watched` after each one.

    `monotone` gives +1 for a feature that may only raise the score, and -1 for the opposite.
    `start` gives log-odds for the trees to correct, which whoever uses them must add again.
    """
    settings = {"objective": "binary:logistic", "seed": 0, "max_bin": 256, **parameters}
    if monotone:
        settings["monotone_constraints"] = tuple(monotone.get(f, 0) for f in examples.names)

    bins = settings["max_bin"]
    edges = _bin_edges(examples, bins) if quick_bins else None
    training = xgboost.QuantileDMatrix(
        examples.values, examples.label, weight=examples.weight, max_bin=bins, ref=edges
    )
    watching = None
    if watched:
        watching = xgboost.DMatrix(watched.values, watched.label, weight=watched.weight)
    if start:
        settings["base_score"] = 0.5
        training.set_base_margin(start(examples))
        if watching and watched:
            watching.set_base_margin(start(watched))
    booster = xgboost.Booster(settings, [training] + ([watching] if watching else []))
    losses = []
    for tree in range(trees):
        progress(tree / trees, "Growing trees")
        booster.update(training, tree)
        if watching:
            losses.append(float(booster.eval(watching).rpartition(":")[2]))
    return Trees(booster.reset()), losses


def _bin_edges(examples: Examples, bins: int) -> xgboost.DMatrix:
    """Finding the bins takes as long as growing the trees; a sample of each class does as well."""
    shuffled = np.random.default_rng(0).permutation(len(examples))
    spam = examples.label[shuffled]
    sample = np.r_[shuffled[spam][:4000], shuffled[~spam][:6000]]
    return xgboost.QuantileDMatrix(examples.values[sample], max_bin=bins)
