"""A trained AANet, alone or blended with trees, as a predictor like any other.

Its features are the Shapley values of its three views, which follow the trees' own in a blend.
They are stored with each score, so a score can be explained later, and without PyTorch.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import BaseModel

from botsieve.models.aanet import require_torch
from botsieve.models.aanet.next_week import NO_SECOND_STAGE
from botsieve.models.aanet.presets import Shape
from botsieve.models.aanet.sequences import read_sequences
from botsieve.models.aanet.views import VIEWS
from botsieve.models.aanet.vocabulary import Vocabulary
from botsieve.models.cards import Matrix, Model
from botsieve.models.learners.trees import Trees
from botsieve.models.quality.metrics import Floats

if TYPE_CHECKING:
    from botsieve.models.aanet.network import Network

_DESCRIPTION = "aanet.json"
_WEIGHTS = "aanet.safetensors"


class Description(BaseModel, frozen=True):
    shape: Shape
    vocabulary: Vocabulary
    base: float
    """The network's log-odds for the typical user."""
    blend: bool
    masked_accuracy: float
    """The share of hidden tokens that stage 1 told right."""
    auxiliary: Literal["buys", "returns"] | None
    """What stage 2 foresaw of the next week. None where the log was too short for it."""

    @property
    def practice(self) -> str:
        """What the first two stages came to."""
        first = f"Before it saw a label, it told {self.masked_accuracy:.0%} of hidden actions right"
        if not self.auxiliary:
            return f"{first}. {NO_SECOND_STAGE}"
        return f"{first}, and practised foreseeing who {self.auxiliary} in the next week."


@dataclass(frozen=True, eq=False)
class SequenceModel:
    description: Description
    weights: bytes
    """In the safetensors format."""
    trees: Trees | None = None

    @classmethod
    def load(cls, folder: Path) -> "SequenceModel":
        description = Description.model_validate_json((folder / _DESCRIPTION).read_bytes())
        trees = Trees.load(folder) if description.blend else None
        return cls(description, (folder / _WEIGHTS).read_bytes(), trees)

    def save(self, folder: Path) -> None:
        (folder / _DESCRIPTION).write_text(self.description.model_dump_json(), encoding="utf-8")
        (folder / _WEIGHTS).write_bytes(self.weights)
        if self.trees:
            self.trees.save(folder)

    @cached_property
    def network(self) -> "Network":
        require_torch()
        from safetensors.torch import load

        from botsieve.models.aanet.network import Network, new_views

        shape = self.description.shape
        network = Network(new_views(shape, self.description.vocabulary), shape)
        network.load_state_dict(load(self.weights))
        return network.eval()

    def view_values(self, batch: pa.Table) -> pd.DataFrame:
        """What each view adds to the log-odds of each user in one of `user_batches`, by id."""
        network, about = self.network, self.description
        from botsieve.models.aanet.attribution import shapley_values
        from botsieve.models.aanet.stages import embeddings

        return pd.concat(
            pd.DataFrame(
                shapley_values(network, embeddings(network, users, np.arange(len(users)))),
                index=users.users["source"],
                columns=list(VIEWS),
                dtype="float32",
            )
            for users in read_sequences(batch, about.vocabulary, about.shape.day_tokens)
        )

    def log_odds(self, values: Matrix) -> Floats:
        others, views = np.hsplit(values, [-len(VIEWS)])
        own: Floats = self.description.base + views.sum(axis=1, dtype=float)
        return blended(own, self.trees.log_odds(others)) if self.trees else own

    def shap_values(self, values: Matrix) -> Floats:
        others, views = np.hsplit(values, [-len(VIEWS)])
        own = np.c_[np.zeros(others.shape), views, np.full(len(views), self.description.base)]
        if not self.trees:
            return np.asarray(own)
        theirs = self.trees.shap_values(others)
        return blended(own, np.c_[theirs[:, :-1], np.zeros(views.shape), theirs[:, -1]])


def with_views(model: Model, batch: pa.Table, features: pd.DataFrame) -> pd.DataFrame:
    """A batch's features, and the views' values too if the model reads them."""
    if not isinstance(model.predictor, SequenceModel):
        return features
    if features.empty:
        return features.assign(**dict.fromkeys(VIEWS, np.nan))
    return features.join(model.predictor.view_values(batch))


def blended(network: Floats, trees: Floats) -> Floats:
    """The mean of two models' log-odds. Being linear, it blends their Shapley values too."""
    return (network + trees) / 2
