"""Measure scores against labels: by month, on sources new to the model, and with intervals."""

import numpy as np
import pandas as pd
from pydantic import BaseModel

from botsieve.models.cards import probability
from botsieve.models.examples import Examples
from botsieve.models.learners.fitting import Recipe
from botsieve.models.quality.metrics import Figures, best_threshold, cuts, measure
from botsieve.progress import silent

METRICS = {
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "auc": "AUC",
    "average_precision": "Average precision",
    "ks": "KS",
    "recall_at_90_precision": "Recall at 90% precision",
}
ALL, UNSEEN = "All later days", "Unseen sources"

_RESAMPLES = 200
_CURVE_POINTS = 150


class Slice(BaseModel, frozen=True):
    name: str
    figures: Figures
    intervals: dict[str, tuple[float, float]]
    """95% intervals for METRICS."""


class Curves(BaseModel, frozen=True):
    recall: list[float]
    precision: list[float]
    mean_score: list[float]
    """In each tenth of the scale that has rows."""
    share_spam: list[float]


def slices(scored: pd.DataFrame, resamples: int = _RESAMPLES) -> list[Slice]:
    """All rows, those of unseen sources, then each month.

    `scored` has `source`, `month`, `unseen`, `label`, `weight`, `score` and `flagged`.
    """
    parts = {ALL: scored, UNSEEN: scored[scored["unseen"]]}
    parts |= {str(month): rows for month, rows in scored.groupby("month")}
    return [
        Slice(name=name, figures=_figures(rows), intervals=intervals(rows, resamples))
        for name, rows in parts.items()
    ]


def intervals(scored: pd.DataFrame, resamples: int = _RESAMPLES) -> dict[str, tuple[float, float]]:
    """By resampling sources. A bot's thousand clicks are one piece of evidence."""
    # Ranking is done once, and rows that no figure can tell apart are added up.
    rank = scored["score"].rank(pct=True).round(4)
    keys = [scored["source"], scored["label"], scored["flagged"], rank]
    rows = scored.groupby(keys, as_index=True)["weight"].sum().reset_index()
    source, sources = pd.factorize(rows["source"])
    draw = np.random.default_rng(0)
    samples = []
    for _ in range(resamples if len(sources) > 1 else 0):
        times = np.bincount(draw.integers(len(sources), size=len(sources)), minlength=len(sources))
        figures = measure(
            rows["label"], rows["score"], rows["flagged"], rows["weight"] * times[source]
        )
        if figures.auc is not None:
            samples.append([getattr(figures, metric) for metric in METRICS])
    if not samples:
        return {}
    lows, highs = np.quantile(samples, [0.025, 0.975], axis=0).tolist()
    return dict(zip(METRICS, zip(lows, highs, strict=True), strict=True))


def curves(scored: pd.DataFrame) -> Curves:
    _, found, wrong = cuts(scored["label"], scored["score"], scored["weight"])
    recall = found / max(found[-1], 1)
    points = np.unique(np.searchsorted(recall, np.linspace(0, recall[-1], _CURVE_POINTS)))
    weighted = scored[["score", "label"]].astype(float).mul(scored["weight"], axis="index")
    tenth = (scored["score"] * 10).clip(upper=9).astype(int)
    means = weighted.groupby(tenth).sum().div(scored["weight"].groupby(tenth).sum(), axis="index")
    return Curves(
        recall=recall[points].tolist(),
        precision=(found / (found + wrong))[points].tolist(),
        mean_score=means["score"].tolist(),
        share_spam=means["label"].tolist(),
    )


def random_split(examples: Examples, recipe: Recipe) -> Figures:
    """The thesis's first measure: a random fifth is held out.

    It flatters, because a source's clicks, minutes apart, land on both sides.
    """
    held = np.random.default_rng(0).random(len(examples)) < 0.2
    predictor, _ = recipe.fit(examples.where(~held), None, silent)
    test = examples.where(held)
    score = probability(predictor.log_odds(test.values))
    threshold = best_threshold(test.label, score, test.weight) if recipe.tuned else 0.5
    return measure(test.label, score, score >= threshold, test.weight)


def _figures(rows: pd.DataFrame) -> Figures:
    return measure(rows["label"], rows["score"], rows["flagged"], rows["weight"])
