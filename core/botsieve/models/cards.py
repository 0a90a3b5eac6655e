"""A model is a predictor and a card that says where it came from and how to read it."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Literal, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from botsieve.behaviour.signals import SIGNALS
from botsieve.models.quality.metrics import Figures, Floats
from botsieve.workspace.period import now

Subject = Literal["clicks", "users"]
LabelOrigin = Literal["stored", "declared", "simulated"]
Matrix = NDArray[np.float32]

CARD_FORMAT = 1

MEASURED_ON: dict[LabelOrigin, str] = {
    "stored": "imported labels and analysts' decisions",
    "declared": "stand-in labels (declared crawlers)",
    "simulated": "simulated data",
}


def _library_versions() -> dict[str, str]:
    import xgboost

    others = {name: version(name) for name in ("botsieve", "numpy", "scikit-learn")}
    return others | {"xgboost": xgboost.__version__}


class ModelCard(BaseModel, frozen=True):
    format_version: int = CARD_FORMAT
    model_id: str = Field(default_factory=lambda: f"{now():%Y%m%d}-{uuid.uuid4().hex[:6]}")
    subject: Subject
    algorithm: str
    preset: str | None = None
    """The size of an AANet."""
    labels: LabelOrigin
    starter: bool = False
    """Shipped with Botsieve: it has seen only the simulator."""
    simulated: bool = False
    """Trained in a workspace of simulated data."""
    trained_at: datetime = Field(default_factory=now)
    first_time: datetime
    last_time: datetime
    rows: int
    positives: int
    features: list[str]
    typical: dict[str, float | None]
    """Each feature's median among ham, which explanations compare with."""
    slope: float = 1
    intercept: float = 0
    """The score's log-odds are the predictor's, times `slope`, plus `intercept`."""
    threshold: float = 0.5
    held_out: Figures | None = None
    """On the last days of the period, from a fit to the days before them."""
    learning_curve: list[float] = []
    """The loss on those days after each tree or epoch."""
    libraries: dict[str, str] = Field(default_factory=_library_versions)

    def __str__(self) -> str:
        return (
            f"Model {self.model_id} ({self.algorithm}) learned from {self.rows:,} labelled rows, "
            f"{self.positives:,} of them spam. Its threshold is {self.threshold:.2f}.\n"
            f"On held-out later days, by {self.measured_on}: {self.held_out_text}."
        )

    @property
    def measured_on(self) -> str:
        return MEASURED_ON["simulated" if self.simulated else self.labels]

    @property
    def held_out_text(self) -> str:
        if not (held := self.held_out) or held.auc is None:
            return "not measured, for want of later days with both spam and valid rows"
        return f"precision {held.precision:.3f}, recall {held.recall:.3f}, AUC {held.auc:.3f}"


class Predictor(Protocol):
    """What every algorithm offers. A missing value is NaN."""

    def log_odds(self, values: Matrix) -> Floats: ...

    def shap_values(self, values: Matrix) -> Floats:
        """A column for each feature, then the base value. A row sums to its log-odds."""

    def save(self, folder: Path) -> None: ...


@dataclass(frozen=True)
class Model:
    card: ModelCard
    predictor: Predictor

    def score(self, features: pd.DataFrame) -> Floats:
        """From 0 to 1. The frame may hold more columns than the model reads."""
        return probability(self.log_odds(features))

    def log_odds(self, features: pd.DataFrame) -> Floats:
        raw = self.predictor.log_odds(self._values(features))
        return self.card.slope * raw + self.card.intercept

    def shap_values(self, features: pd.DataFrame) -> tuple[pd.DataFrame, Floats]:
        """What each feature adds to each row's log-odds, and the base that they start from."""
        values = self.card.slope * self.predictor.shap_values(self._values(features))
        added = pd.DataFrame(values[:, :-1], columns=self.card.features, index=features.index)
        return added, values[:, -1] + self.card.intercept

    def as_read(self, features: pd.DataFrame) -> pd.DataFrame:
        """The values that the predictor goes by, which for a network's key is its record."""
        values = self._values(features)
        read = getattr(self.predictor, "as_read", np.asarray)(values)
        return pd.DataFrame(read, columns=self.card.features, index=features.index)

    def inputs(self, features: pd.DataFrame) -> pd.DataFrame:
        """The columns that the model reads. A log that shows no visits has no signals."""
        absent = [name for name in self.card.features if name in SIGNALS and name not in features]
        known = features[[name for name in self.card.features if name not in absent]]
        return known.reindex(columns=self.card.features) if absent else known

    def stored_inputs(self, rows: Sequence[Matrix]) -> pd.DataFrame:
        """From each row's kept values. A starter's may be older than its last signals."""
        values = np.full((len(rows), len(self.card.features)), np.nan, np.float32)
        for into, row in zip(values, rows, strict=True):
            into[: len(row)] = row
        return pd.DataFrame(values, columns=self.card.features)

    def _values(self, features: pd.DataFrame) -> Matrix:
        return self.inputs(features).to_numpy(np.float32)


def probability(log_odds: Floats) -> Floats:
    return 0.5 * (1 + np.tanh(log_odds / 2))
