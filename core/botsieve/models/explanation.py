"""Why a model scored as it did: SHAP values, summed by topic into a few sentences."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from botsieve.models.cards import Model, probability


@dataclass(frozen=True)
class Reason:
    topic: str
    sentence: str
    log_odds: float
    """What the topic's features add together. Above zero speaks for spam."""


@dataclass(frozen=True)
class Explanation:
    model_id: str
    base: float
    """The log-odds before anything is known."""
    reasons: tuple[Reason, ...]
    """Every topic, the weightiest first. With `base` they sum to the score's log-odds."""
    rows: int = 1
    """How many clicks or weeks it is the mean of."""

    @property
    def log_odds(self) -> float:
        return self.base + sum(reason.log_odds for reason in self.reasons)

    @property
    def score(self) -> float:
        return float(probability(np.array(self.log_odds)))

    def for_spam(self, limit: int = 3) -> list[str]:
        return [reason.sentence for reason in self.reasons if reason.log_odds > 0][:limit]


def explain(
    model: Model,
    features: pd.DataFrame,
    topic_of: Callable[[str], str],
    describe: Callable[[str, float, float | None], str],
) -> Explanation:
    """Explain the rows' mean log-odds.

    Each topic is put in words by `describe(feature, value, typical)`, for the feature that pulls
    hardest in the topic's direction, at its median over the rows (NaN where it is missing).
    """
    added, base = model.shap_values(features)
    values = model.as_read(features).quantile(0.5, interpolation="lower")
    reasons = []
    for topic, members in added.mean().groupby(topic_of):
        total = float(members.sum())
        if total:
            leader = str((members * np.sign(total)).idxmax())
            sentence = describe(leader, float(values[leader]), model.card.typical[leader])
            reasons.append(Reason(str(topic), sentence, total))
    reasons.sort(key=lambda reason: -abs(reason.log_odds))
    return Explanation(model.card.model_id, float(base.mean()), tuple(reasons), len(features))
