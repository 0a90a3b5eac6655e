"""From labelled rows to a calibrated model, with a threshold chosen on later, held-out days."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from botsieve.models.cards import LabelOrigin, Model, ModelCard, Predictor, Subject, probability
from botsieve.models.examples import Examples, TooFewLabels
from botsieve.models.quality.metrics import Floats, best_threshold, measure
from botsieve.progress import Progress, portion, silent

FEWEST_OF_A_CLASS = 10
_HELD_OUT_SHARE = 0.25
_HIGHEST_THRESHOLD = 0.6


@dataclass(frozen=True)
class Recipe:
    algorithm: str
    fit: Callable[[Examples, Examples | None, Progress], tuple[Predictor, list[float]]]
    """Takes the rows to learn from and rows to watch; gives a predictor and its learning curve."""
    tuned: bool = True
    """Whether to calibrate it and choose its threshold. The thesis does neither."""


def fit_model(
    examples: Examples,
    recipe: Recipe,
    *,
    subject: Subject,
    labels: LabelOrigin,
    gap: timedelta,
    progress: Progress = silent,
) -> Model:
    """Fit to the earlier days, tune on the later ones, then fit again to all.

    `gap` is left out between the two, so that no row's features see both sides.
    """
    require_both_classes(examples, subject)
    tuning: dict[str, Any] = {}
    if split := _split_by_time(examples, gap):
        tuning = _tune(*split, recipe, portion(progress, 0, 0.45))
    predictor, _ = recipe.fit(examples, None, portion(progress, 0.45, 1))
    card = ModelCard(
        subject=subject,
        algorithm=recipe.algorithm,
        labels=labels,
        first_time=examples.rows["time"].min(),
        last_time=examples.rows["time"].max(),
        rows=round(examples.weight.sum()),
        positives=round(examples.weight[examples.label].sum()),
        features=examples.names,
        typical={},
        **tuning,
    )
    ham = np.random.default_rng(0).permutation(np.flatnonzero(~examples.label))[:20_000]
    medians = Model(card, predictor).as_read(examples.features.iloc[ham]).median()
    typical = {str(name): None if pd.isna(value) else value for name, value in medians.items()}
    return Model(card.model_copy(update={"typical": typical}), predictor)


def calibrate(log_odds: Floats, later: Examples) -> tuple[float, float]:
    """Platt's slope and intercept. A straight line keeps SHAP values summing to the score.

    His softened targets keep the slope finite where the classes do not overlap.
    """
    spam, ham = later.label.sum(), (~later.label).sum()
    target = np.where(later.label, (spam + 1) / (spam + 2), 1 / (ham + 2))
    weight = later.weight / later.weight.sum()

    def loss(line: Floats) -> tuple[float, Floats]:
        fitted = line[0] * log_odds + line[1]
        error = weight * (probability(fitted) - target)
        gradient = np.array([error @ log_odds, error.sum()])
        return weight @ (np.logaddexp(0, fitted) - target * fitted), gradient

    best = minimize(loss, [1, 0], jac=True, bounds=[(0.05, 5), (None, None)], tol=1e-12)
    return float(best.x[0]), float(best.x[1])


def _tune(earlier: Examples, later: Examples, recipe: Recipe, progress: Progress) -> dict[str, Any]:
    predictor, curve = recipe.fit(earlier, later, progress)
    log_odds = predictor.log_odds(later.values)
    slope, intercept = calibrate(log_odds, later) if recipe.tuned else (1, 0)
    score = probability(slope * log_odds + intercept)
    threshold = _threshold(later, score) if recipe.tuned else 0.5
    return {
        "slope": slope,
        "intercept": intercept,
        "threshold": threshold,
        "held_out": measure(later.label, score, score >= threshold, later.weight),
        "learning_curve": curve,
    }


def _threshold(later: Examples, score: Floats) -> float:
    """The best on the later days, within bounds: a few sources there can pull it far astray.

    For calibrated scores the best threshold is half the best F1, which is the lower bound.
    """
    best = best_threshold(later.label, score, later.weight)
    half_f1 = measure(later.label, score, score >= best, later.weight).f1 / 2
    return min(max(best, half_f1), _HIGHEST_THRESHOLD)


def _split_by_time(examples: Examples, gap: timedelta) -> tuple[Examples, Examples] | None:
    """None where the period is too short for both sides to hold both classes."""
    time = examples.rows["time"]
    cut = time.quantile(1 - _HELD_OUT_SHARE, interpolation="higher")
    sides = (time < cut - gap).to_numpy(), (time >= cut).to_numpy()
    if min(_rarer_class(examples.label[side]) for side in sides) < FEWEST_OF_A_CLASS / 2:
        return None
    return examples.where(sides[0]), examples.where(sides[1])


def _rarer_class(label: np.ndarray) -> int:
    return int(min(label.sum(), (~label).sum()))


def require_both_classes(examples: Examples, subject: Subject) -> None:
    if _rarer_class(examples.label) < FEWEST_OF_A_CLASS:
        unit = "clicks" if subject == "clicks" else "user weeks"
        raise TooFewLabels(
            f"Training needs at least {FEWEST_OF_A_CLASS} {unit} labelled spam and as many "
            f"labelled valid; there are {examples.label.sum():,} and {(~examples.label).sum():,}. "
            "Import labelled logs, confirm and clear more cases, or learn from the crawlers that "
            "name themselves."
        )
