"""How well scores match labels. Weights undo the subsampling of ham.

scikit-learn is imported where it is used, since reading a model's card needs only `Figures`.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel

Floats = NDArray[np.float64]


class Figures(BaseModel, frozen=True):
    """The figures of both papers. Those that rank are None where only one class is present."""

    rows: int
    positives: int
    flagged: int
    found: int
    """Flagged and positive."""
    auc: float | None = None
    average_precision: float | None = None
    ks: float | None = None
    recall_at_90_precision: float | None = None

    @property
    def precision(self) -> float:
        return self.found / max(self.flagged, 1)

    @property
    def recall(self) -> float:
        return self.found / max(self.positives, 1)

    @property
    def f1(self) -> float:
        return 2 * self.found / max(self.flagged + self.positives, 1)


def measure(
    label: ArrayLike, score: ArrayLike, flagged: ArrayLike, weight: ArrayLike | None = None
) -> Figures:
    from sklearn.metrics import auc

    spam, raised = np.asarray(label, dtype=bool), np.asarray(flagged, dtype=bool)
    weights = np.ones(len(spam)) if weight is None else np.asarray(weight, dtype=float)
    counts = Figures(
        rows=round(weights.sum()),
        positives=round(weights[spam].sum()),
        flagged=round(weights[raised].sum()),
        found=round(weights[spam & raised].sum()),
    )
    if not 0 < counts.positives < counts.rows:
        return counts
    # One ranking serves all four. A scorer for each would sort again, in each of 200 resamples.
    _, found, wrong = cuts(spam, score, weights)
    recall, false_alarms, precision = found / found[-1], wrong / wrong[-1], found / (found + wrong)
    ranking = {
        "auc": auc(np.r_[0, false_alarms], np.r_[0, recall]),
        "average_precision": np.diff(recall, prepend=0) @ precision,
        "ks": np.abs(recall - false_alarms).max(),
        "recall_at_90_precision": recall[precision >= 0.9].max(initial=0),
    }
    return counts.model_copy(update={name: float(value) for name, value in ranking.items()})


def cuts(label: ArrayLike, score: ArrayLike, weight: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """Every distinct score, highest first, with the spam and the ham at or above it."""
    from sklearn.metrics import confusion_matrix_at_thresholds

    _, wrong, _, found, scores = confusion_matrix_at_thresholds(
        np.asarray(label, dtype=bool),
        np.asarray(score, dtype=float),
        sample_weight=np.asarray(weight, dtype=float),
    )
    return scores, found, wrong


def best_threshold(label: ArrayLike, score: ArrayLike, weight: ArrayLike) -> float:
    """The middle of the scores at which F1 is within half a point of its best.

    F1 is nearly flat over a wide range, so its exact peak is noise, and often lies at an edge.
    """
    scores, found, wrong = cuts(label, score, weight)
    f1 = 2 * found / (found + wrong + found[-1])
    good = np.flatnonzero(f1 >= f1.max() - 0.005)
    highest, first_too_low = scores[good[0]], np.r_[scores, 0][good[-1] + 1]
    return float((highest + first_too_low) / 2)
