"""Trees whose log-odds start from what the visit shows.

The signals come weighed, so each one's SHAP value is its weight and whatever the trees add to it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from botsieve.behaviour.signals import SIGNALS
from botsieve.models.cards import Matrix, ModelCard, Predictor
from botsieve.models.quality.metrics import Floats

# Where the visit is known, volume alone is poor evidence: in log-odds around a starter's threshold,
# its trees count for this much at least and at most. Loading assets outweighs the most.
_LEAST, _MOST = -5.0, 1.0


def signal_count(features: Sequence[str]) -> int:
    """They come last."""
    return sum(name in SIGNALS for name in features)


def sum_of_signals(values: Matrix, signals: int) -> Floats:
    return np.nansum(values[:, values.shape[1] - signals :], axis=1, dtype=float)


@dataclass(frozen=True)
class WithSignals:
    """A site's own trees, which were grown to correct the signals."""

    trees: Predictor
    signals: int

    def log_odds(self, values: Matrix) -> Floats:
        return self.trees.log_odds(values) + sum_of_signals(values, self.signals)

    def shap_values(self, values: Matrix) -> Floats:
        added = self.trees.shap_values(values)
        added[:, -1 - self.signals : -1] += np.nan_to_num(values[:, -self.signals :])
        return added

    def as_read(self, values: Matrix) -> Matrix:
        return getattr(self.trees, "as_read", np.asarray)(values)

    def save(self, folder: Path) -> None:
        self.trees.save(folder)


@dataclass(frozen=True)
class StarterWithSignals:
    """A starter's trees, which know no signal. They judge alone where the log shows none."""

    trees: Predictor
    signals: int
    card: ModelCard

    def log_odds(self, values: Matrix) -> Floats:
        raw = self.trees.log_odds(values[:, : -self.signals])
        weighed = np.clip(raw, *self._bounds) + sum_of_signals(values, self.signals) / self._slope
        return np.where(np.isnan(values[:, -1]), raw, weighed)

    def shap_values(self, values: Matrix) -> Floats:
        """Where the trees are held within bounds, their reasons shrink alike."""
        own = self.trees.shap_values(values[:, : -self.signals])
        least, most = self._bounds
        against = own[:, :-1].clip(min=0)
        shares = against / against.sum(axis=1, keepdims=True).clip(min=1e-9)
        gained = own.sum(axis=1, keepdims=True).clip(least, most) - least
        held = shares * gained
        held = np.c_[held, least + gained[:, 0] - held.sum(axis=1)]
        own = np.where(np.isnan(values[:, -1:]), own, held)
        signals = np.nan_to_num(values[:, -self.signals :]) / self._slope
        return np.c_[own[:, :-1], signals, own[:, -1]]

    def save(self, folder: Path) -> None:
        self.trees.save(folder)

    @property
    def _slope(self) -> float:
        return self.card.slope

    @property
    def _bounds(self) -> tuple[float, float]:
        """In the trees' own log-odds, before the card's line is applied."""
        threshold = np.log(self.card.threshold / (1 - self.card.threshold)) - self.card.intercept
        return (threshold + _LEAST) / self._slope, (threshold + _MOST) / self._slope


def with_signals(trees: Predictor, card: ModelCard) -> Predictor:
    """The predictor of a stored model."""
    signals = signal_count(card.features)
    if signals and card.starter:
        return StarterWithSignals(trees, signals, card)
    adds_them = signals and (card.subject, card.algorithm) == ("clicks", "default")
    return WithSignals(trees, signals) if adds_them else trees
