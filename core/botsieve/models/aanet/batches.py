"""Sequences of like length, padded into tensors."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from botsieve.models.aanet.sequences import Rows, Sequences
from botsieve.models.aanet.vocabulary import PAD

DEVICE = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")

_MOST_POSITIONS = 8192
# A batch costs about as much to set up as this many positions cost to compute.
_MOST_PADDING = 768


@dataclass(frozen=True, eq=False)
class Batch:
    tokens: Tensor
    """By user and position."""
    motion: Tensor
    """By user, position and channel."""
    context: Tensor
    """By user, key's slot and statistic."""

    @property
    def real(self) -> Tensor:
        """By user and position: not padding."""
        return self.tokens != PAD


def padded(sequences: Sequences, rows: Rows) -> Batch:
    lengths = sequences.lengths[rows]
    position = np.arange(lengths.max())
    real = position < lengths[:, None]
    steps = np.zeros(real.shape, sequences.steps.dtype)
    steps[real] = sequences.steps[(sequences.starts[rows, None] + position)[real]]
    return Batch(
        torch.tensor(steps["token"].astype(np.int64), device=DEVICE),
        torch.tensor(steps["motion"].copy(), device=DEVICE),
        torch.tensor(sequences.context[rows], device=DEVICE),
    )


def by_length(sequences: Sequences, rows: Rows) -> Iterator[tuple[Rows, Batch]]:
    """The rows in batches that need little padding, each with its places in `rows`."""
    order = np.argsort(-sequences.lengths[rows], kind="stable")
    lengths = sequences.lengths[rows[order]]
    first = 0
    while first < len(order):
        candidates = lengths[first : first + max(1, _MOST_POSITIONS // lengths[first])]
        count = int(((lengths[first] - candidates).cumsum() <= _MOST_PADDING).sum())
        places = order[first : first + count]
        yield places, padded(sequences, rows[places])
        first += count
