"""AANet's three embedding modules and its tower. None lets padding or another user leak in."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from botsieve.models.aanet.batches import DEVICE, Batch
from botsieve.models.aanet.presets import Shape
from botsieve.models.aanet.sequences import CHANNELS, STATISTICS
from botsieve.models.aanet.vocabulary import Vocabulary

_INCEPTION_NETWORKS = 3
_SHORTCUT_EVERY = 3
_TOWER_DROPOUT = 0.1


class View(nn.Module):
    """Turns a `Batch` into `width` numbers for each user."""

    width: int


class Actions(View):
    """The paper's ATS module: a Transformer encoder over the tokens, read at [CLS]."""

    def __init__(self, shape: Shape, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.width = shape.width
        self.tokens = nn.Embedding(vocabulary.tokens, shape.width)
        self.positions = nn.Embedding(shape.longest, shape.width)
        nn.init.normal_(self.tokens.weight, std=0.02)
        # Waves to begin with: from noise, a small log never teaches which positions are adjacent.
        self.positions.weight.data = 0.02 * _waves(shape.longest, shape.width)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(
                shape.width,
                shape.heads,
                4 * shape.width,
                shape.encoder_dropout,
                activation="gelu",
                batch_first=True,
            )
            for _ in range(shape.layers)
        )
        self.norm = nn.LayerNorm(shape.width)

    def encode(self, embedded: Tensor, real: Tensor) -> Tensor:
        """A state for each position, from the tokens' embeddings."""
        states: Tensor = self.norm(embedded + self.positions.weight[: real.shape[1]])
        for layer in self.layers:
            states = layer(states, src_key_padding_mask=~real)
        return states

    def forward(self, batch: Batch) -> Tensor:
        return self.encode(self.tokens(batch.tokens), batch.real)[:, 0]


class InceptionBlock(nn.Module):
    """Convolutions of several lengths over a bottleneck, beside a pooled branch."""

    def __init__(self, channels: int, filters: int, kernels: tuple[int, ...]) -> None:
        super().__init__()
        self.bottleneck = nn.Linear(channels, filters, bias=False)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(filters, filters, kernel, padding=kernel // 2, bias=False)
            for kernel in kernels
        )
        self.pooled = nn.Linear(channels, filters, bias=False)
        # InceptionTime's batch norm would tie a user's gradient to the padding and the others.
        self.norm = nn.LayerNorm(filters * (len(kernels) + 1))

    def forward(self, series: Tensor) -> Tensor:
        narrow = self.bottleneck(series).mT
        # Zeros at the ends, so that the longest sequence ends as a padded one does.
        framed = functional.pad(series, (0, 0, 1, 1))
        highest = torch.maximum(torch.maximum(framed[:, :-2], framed[:, 2:]), series)
        branches = [convolution(narrow).mT for convolution in self.convolutions]
        return functional.relu(self.norm(torch.cat([*branches, self.pooled(highest)], dim=-1)))


class Inception(nn.Module):
    """InceptionTime's network: blocks, a shortcut around every three, and a mean over time."""

    def __init__(self, channels: int, shape: Shape) -> None:
        super().__init__()
        self.width = shape.inception_filters * (len(shape.kernels) + 1)
        inputs = [channels] + [self.width] * (shape.inception_depth - 1)
        self.blocks = nn.ModuleList(
            InceptionBlock(count, shape.inception_filters, shape.kernels) for count in inputs
        )
        self.shortcuts = nn.ModuleList(
            nn.Sequential(nn.Linear(count, self.width), nn.LayerNorm(self.width))
            for count in inputs[::_SHORTCUT_EVERY][: len(inputs) // _SHORTCUT_EVERY]
        )

    def forward(self, series: Tensor, real: Tensor) -> Tensor:
        kept = real[..., None].to(series.dtype)
        skipped = series = series * kept
        for number, block in enumerate(self.blocks, 1):
            series = block(series) * kept
            if number % _SHORTCUT_EVERY == 0:
                shortcut = self.shortcuts[number // _SHORTCUT_EVERY - 1](skipped)
                skipped = series = functional.relu(series + shortcut) * kept
        return series.sum(dim=1) / kept.sum(dim=1)


class Movement(View):
    """The paper's TSA module: three Inception networks over time gaps and coordinates."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        networks = [Inception(len(CHANNELS), shape) for _ in range(_INCEPTION_NETWORKS)]
        self.networks = nn.ModuleList(networks)
        self.width = sum(network.width for network in networks)

    def forward(self, batch: Batch) -> Tensor:
        return torch.cat([network(batch.motion, batch.real) for network in self.networks], dim=1)


class Context(View):
    """The paper's CA module: two layers over each key's count, distinct count and entropy."""

    def __init__(self, shape: Shape, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.width = shape.context_width
        self.first = nn.Linear(vocabulary.slots * len(STATISTICS), shape.context_hidden)
        self.second = nn.Linear(shape.context_hidden, shape.context_width)
        # Unless training meets rare keys and learns better, unseen ones then change nothing.
        nn.init.zeros_(self.first.weight[:, -len(STATISTICS) :])

    def forward(self, batch: Batch) -> Tensor:
        return torch.sigmoid(self.second(torch.tanh(self.first(batch.context.flatten(1)))))


class Network(nn.Module):
    """Views side by side under a new tower, which gives log-odds for each of its tasks."""

    def __init__(self, views: Mapping[str, View], shape: Shape, tasks: int = 1) -> None:
        super().__init__()
        self.views = nn.ModuleDict(views)
        self.widths = [view.width for view in views.values()]
        self.tower = nn.Sequential(
            nn.Linear(sum(self.widths), shape.tower_hidden),
            nn.Dropout(_TOWER_DROPOUT),
            nn.Tanh(),
            nn.Linear(shape.tower_hidden, tasks),
            nn.Dropout(_TOWER_DROPOUT),
        )
        self.typical: Tensor
        """The mean embedding of ordinary users, which explanations compare with."""
        self.register_buffer("typical", torch.zeros(sum(self.widths)))
        self.to(DEVICE)

    @property
    def trained_views(self) -> dict[str, View]:
        return {name: view for name, view in self.views.items() if isinstance(view, View)}

    def embed(self, batch: Batch) -> Tensor:
        return torch.cat([view(batch) for view in self.views.values()], dim=1)

    def forward(self, batch: Batch) -> Tensor:
        log_odds: Tensor = self.tower(self.embed(batch))
        return log_odds


def new_views(shape: Shape, vocabulary: Vocabulary, seed: int = 0) -> dict[str, View]:
    """AANet's three modules, untrained."""
    torch.manual_seed(seed)
    return {
        "actions": Actions(shape, vocabulary),
        "movement": Movement(shape),
        "context": Context(shape, vocabulary),
    }


def _waves(positions: int, width: int) -> Tensor:
    angles = torch.arange(positions)[:, None] / 1000 ** torch.linspace(0, 1, width // 2)
    return torch.cat([angles.sin(), angles.cos()], dim=1) * 2**0.5
