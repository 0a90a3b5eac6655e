"""The networks that the paper compares AANet with. Each is one view under AANet's tower."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from botsieve.models.aanet.batches import DEVICE, Batch, by_length
from botsieve.models.aanet.descent import Run, descend
from botsieve.models.aanet.network import Inception, View
from botsieve.models.aanet.presets import Shape
from botsieve.models.aanet.sequences import CHANNELS, STATISTICS, Rows, Sequences
from botsieve.models.aanet.vocabulary import PAD, Vocabulary


class Lstm(View):
    """An LSTM over the action tokens, read at the last one."""

    def __init__(self, shape: Shape, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.width = shape.width
        self.tokens = nn.Embedding(vocabulary.tokens, shape.width)
        self.lstm = nn.LSTM(shape.width, shape.width, batch_first=True)

    def first_state(self, batch: Batch) -> Tensor:
        return torch.zeros(len(batch.tokens), self.width, device=DEVICE)

    def states(self, batch: Batch) -> Tensor:
        first = self.first_state(batch)[None]
        states: Tensor = self.lstm(self.tokens(batch.tokens), (first, torch.zeros_like(first)))[0]
        return states

    def forward(self, batch: Batch) -> Tensor:
        return self.states(batch)[torch.arange(len(batch.tokens)), batch.real.sum(dim=1) - 1]


class Ase(Lstm):
    """Attributed sequence embedding: the LSTM starts from the encoded context."""

    def __init__(self, shape: Shape, vocabulary: Vocabulary) -> None:
        super().__init__(shape, vocabulary)
        self.encoder = nn.Sequential(
            nn.Linear(vocabulary.slots * len(STATISTICS), shape.context_hidden),
            nn.ReLU(),
            nn.Linear(shape.context_hidden, shape.width),
            nn.Tanh(),
        )

    def first_state(self, batch: Batch) -> Tensor:
        state: Tensor = self.encoder(batch.context.flatten(1))
        return state


class InceptionTime(View):
    """One Inception network over the tokens' embeddings beside time and place."""

    def __init__(self, shape: Shape, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.tokens = nn.Embedding(vocabulary.tokens, shape.width)
        self.network = Inception(shape.width + len(CHANNELS), shape)
        self.width = self.network.width

    def forward(self, batch: Batch) -> Tensor:
        series = torch.cat([self.tokens(batch.tokens), batch.motion], dim=2)
        embedded: Tensor = self.network(series, batch.real)
        return embedded


def pretrain_ase(ase: Ase, sequences: Sequences, rows: Rows, run: Run) -> None:
    """ASE's own unsupervised phase: rebuild the context, and foresee each next token."""
    decoder = nn.Sequential(
        nn.Linear(ase.width, ase.width), nn.ReLU(), nn.Linear(ase.width, sequences.context[0].size)
    )
    head = nn.Linear(ase.width, ase.tokens.num_embeddings)

    def losses(rng: np.random.Generator) -> Iterator[Tensor]:
        drawn = rng.choice(rows, run.schedule.batch)
        for places, batch in by_length(sequences, drawn):
            rebuilt = functional.mse_loss(decoder(ase.first_state(batch)), batch.context.flatten(1))
            foreseen = functional.cross_entropy(
                head(ase.states(batch)[:, :-1]).mT, batch.tokens[:, 1:], ignore_index=PAD
            )
            yield (rebuilt + foreseen) * len(places) / len(drawn)

    descend(nn.ModuleList([ase, decoder, head]).to(DEVICE), losses, run, "Pre-training ASE")
