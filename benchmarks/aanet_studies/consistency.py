"""Semi-supervised training: an unlabelled user's score should survive small changes."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from botsieve.models.aanet import stages
from botsieve.models.aanet.batches import DEVICE, Batch, by_length
from botsieve.models.aanet.descent import Run, descend
from botsieve.models.aanet.network import Network, View
from botsieve.models.aanet.presets import Shape
from botsieve.models.aanet.sequences import Rows


def learn_consistently(
    views: Mapping[str, View], shape: Shape, task: stages.Task, unlabelled: Rows, run: Run
) -> Network:
    """Stage 3 on the same labelled batches, each with as many unlabelled users beside it."""
    network = stages.under_new_tower(views, shape, run.seed + 1)
    supervised = stages.crawler_losses(network, task, run.schedule.batch)
    tokens = network.get_parameter("views.actions.tokens.weight").shape[0]

    def losses(rng: np.random.Generator) -> Iterator[Tensor]:
        yield from supervised(rng)
        drawn = rng.choice(unlabelled, run.schedule.batch)
        for _, batch in by_length(task.sequences, drawn):
            with torch.no_grad():
                believed = network.eval()(batch).sigmoid()
            changed = network.train()(_disturbed(batch, tokens, rng))
            loss = functional.binary_cross_entropy_with_logits(changed, believed, reduction="sum")
            yield loss / len(drawn)

    descend(network, losses, run, "Consistency training")
    return network


def _disturbed(batch: Batch, tokens: int, rng: np.random.Generator) -> Batch:
    """Some actions hidden, and the map turned by a multiple of a right angle."""
    angle = rng.integers(4) * math.pi / 2
    turn = [[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]]
    quarter = torch.tensor(turn)
    channels = torch.block_diag(torch.eye(1), quarter, quarter, torch.eye(2)).to(DEVICE)
    hidden, _ = stages.hide(batch.tokens, tokens, rng)
    return replace(batch, tokens=hidden, motion=batch.motion @ channels)
