"""Labelled rows, in the one shape that training and evaluation take for clicks and users alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from botsieve.errors import BotsieveError
from botsieve.models.cards import Matrix
from botsieve.models.quality.metrics import Floats


class TooFewLabels(BotsieveError):
    """Nothing can be learned from the labels of the period. Another kind of label may do."""

    def __init__(self, message: str) -> None:
        super().__init__(message, option="labels")


@dataclass(frozen=True)
class Examples:
    features: pd.DataFrame
    rows: pd.DataFrame
    """In the same order: `time`, `source` (the address or user), `label` and `weight`.

    A row's weight is how many rows it stands for, where not all were kept.
    """

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def names(self) -> list[str]:
        return list(self.features.columns)

    @property
    def values(self) -> Matrix:
        return self.features.to_numpy(np.float32)

    @property
    def label(self) -> NDArray[np.bool_]:
        return self.rows["label"].to_numpy(bool)

    @property
    def weight(self) -> Floats:
        return self.rows["weight"].to_numpy(float)

    def where(self, kept: ArrayLike) -> "Examples":
        mask = np.asarray(kept, dtype=bool)
        return Examples(self.features[mask], self.rows[mask])

    def only(self, features: Sequence[str]) -> "Examples":
        return replace(self, features=self.features[list(features)])

    def weighted(self, weight: Floats) -> "Examples":
        return replace(self, rows=self.rows.assign(weight=weight))

    def balanced(self) -> "Examples":
        """The thesis's class weights: each class weighs half, and a row weighs 1 on average."""
        totals = np.where(self.label, self.weight @ self.label, self.weight @ ~self.label)
        return self.weighted(self.weight / totals * len(self) / 2)
