"""Why a model scored as it did: SHAP values, summed by topic into a few sentences."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from botsieve.behaviour.signals import SIGNALS
from botsieve.models.cards import Model, probability

_NOTICEABLE = 0.2
"""A value that is within this share of the typical one tells a reader nothing."""
_LEAST_PART = 0.1
"""A feature speaks for its topic only if it adds this share of what the strongest does."""


@dataclass(frozen=True)
class Reason:
    topic: str
    sentence: str
    log_odds: float
    """What the topic's features add together. Above zero speaks for spam."""
    telling: bool = True
    """Whether the sentence differs from what is typical, in the direction of `log_odds`."""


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

    @property
    def telling(self) -> list[Reason]:
        """The reasons that are worth reading."""
        return [reason for reason in self.reasons if reason.telling]

    def for_spam(self, limit: int = 3) -> list[str]:
        return [reason.sentence for reason in self.telling if reason.log_odds > 0][:limit]


@dataclass(frozen=True)
class Wording:
    """How the features of clicks, or of users, are put in words."""

    topic_of: Callable[[str], str]
    describe: Callable[[str, float, float | None], str]
    """Takes a feature, its value (NaN where it is missing) and the typical one."""
    typical: Mapping[str, float | None]
    direction: Callable[[str], int]
    """1 where a reader takes more of a feature for spam, -1 where less, and 0 where either."""

    def reasons(self, added: Mapping[str, float], values: Mapping[str, float]) -> Iterator[Reason]:
        """The topics of these SHAP values, the weightiest first."""
        topics = defaultdict[str, dict[str, float]](dict)
        for feature, log_odds in added.items():
            topics[self.topic_of(feature)][feature] = log_odds
        totals = {topic: math.fsum(members.values()) for topic, members in topics.items()}
        for topic in sorted(filter(totals.get, totals), key=lambda each: -abs(totals[each])):
            yield self._reason(topic, topics[topic], totals[topic], values)

    def _reason(
        self, topic: str, members: dict[str, float], total: float, values: Mapping[str, float]
    ) -> Reason:
        """In the words of the feature that pulls hardest, among those that tell something."""
        pulling = sorted(members, key=lambda feature: -members[feature] / total)
        weighty = (each for each in pulling if members[each] / members[pulling[0]] >= _LEAST_PART)
        telling = next((each for each in weighty if self._tells(each, values[each], total)), None)
        leader = telling or pulling[0]
        sentence = self.describe(leader, values[leader], self.typical.get(leader))
        return Reason(topic, sentence, total, telling=bool(telling))

    def _tells(self, feature: str, value: float, log_odds: float) -> bool:
        # A signal's value is its weight, and it tells wherever it is shown.
        typical = 0 if feature in SIGNALS else self.typical.get(feature)
        if math.isnan(value) or typical is None:
            return not math.isnan(value)
        return (
            not math.isclose(value, typical, rel_tol=_NOTICEABLE)
            and (value - typical) * self.direction(feature) * log_odds >= 0
            and self.describe(feature, value, None) != self.describe(feature, typical, None)
        )


def explain(model: Model, features: pd.DataFrame, wording: Wording) -> Explanation:
    """Explain the rows' mean log-odds. A sentence gives its feature's median over the rows."""
    added, base = model.shap_values(features)
    values = model.as_read(features).quantile(0.5, interpolation="lower")
    reasons = wording.reasons(dict(added.mean().astype(float)), dict(values.astype(float)))
    return Explanation(model.card.model_id, float(base.mean()), tuple(reasons), len(features))
