"""The three stages of training: masked tokens, the next week, and crawler labels."""

import copy
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from botsieve.models.aanet.batches import DEVICE, Batch, by_length
from botsieve.models.aanet.descent import Losses, Run, descend
from botsieve.models.aanet.network import Actions, Network, View
from botsieve.models.aanet.presets import Shape
from botsieve.models.aanet.sequences import Rows, Sequences
from botsieve.models.aanet.vocabulary import MASK, UNKNOWN
from botsieve.models.quality.metrics import Floats

MASKED_SHARE = 0.15
# Crawlers are too rare for a batch drawn evenly to hold any.
_CRAWLER_SHARE_OF_A_BATCH = 1 / 3
_MOST_MEASURED = 512


@dataclass(frozen=True, eq=False)
class Task:
    """Sequences, and what is true of each."""

    sequences: Sequences
    rows: Rows
    truth: NDArray[np.bool_]
    """By row and question. For the main task there is one: is this a crawler?"""
    weight: Floats | None = None
    """How many users each row stands for."""

    def thinned(self, most: int) -> "Task":
        """At most so many of each class, weighted to stand for all."""
        rng = np.random.default_rng(0)
        weight = np.ones(len(self.rows)) if self.weight is None else self.weight.copy()
        for members in map(np.flatnonzero, (self.truth[:, 0], ~self.truth[:, 0])):
            weight[members] *= max(1, len(members) / most)
            weight[rng.permutation(members)[most:]] = 0
        kept = weight > 0
        return Task(self.sequences, self.rows[kept], self.truth[kept], weight[kept])


def hide(tokens: Tensor, vocabulary_size: int, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    """The tokens with some actions hidden, and which: 80% by [MASK], 10% by any, 10% left."""
    chance, fate = torch.tensor(rng.random((2, *tokens.shape), np.float32), device=DEVICE)
    any_token = torch.tensor(rng.integers(UNKNOWN, vocabulary_size, tokens.shape), device=DEVICE)
    hidden = (tokens >= UNKNOWN) & (chance < MASKED_SHARE)
    stand_in = torch.where(fate < 0.8, MASK, torch.where(fate < 0.9, any_token, tokens))
    return torch.where(hidden, stand_in, tokens), hidden


def learn_masked_tokens(encoder: Actions, sequences: Sequences, rows: Rows, run: Run) -> float:
    """Stage 1, in place. Gives the share of hidden tokens told right in weeks held back."""
    torch.manual_seed(run.seed)
    size = encoder.tokens.num_embeddings
    head = nn.Linear(encoder.width, size)
    module = nn.ModuleList([encoder, head]).to(DEVICE)
    shuffled = np.random.default_rng(run.seed).permutation(rows)
    held_back, learned = np.split(shuffled, [min(len(rows) // 10, _MOST_MEASURED)])

    def guesses(batch: Batch, shown: Tensor, hidden: Tensor) -> tuple[Tensor, Tensor]:
        return head(encoder.encode(encoder.tokens(shown), batch.real)[hidden]), batch.tokens[hidden]

    def puzzles(chosen: Rows, rng: np.random.Generator) -> list[tuple[Batch, Tensor, Tensor]]:
        return [
            (batch, *hide(batch.tokens, size, rng)) for _, batch in by_length(sequences, chosen)
        ]

    def losses(rng: np.random.Generator) -> Iterator[Tensor]:
        drawn = puzzles(rng.choice(learned, run.schedule.batch), rng)
        count = max(1, sum(int(hidden.sum()) for *_, hidden in drawn))
        for puzzle in drawn:
            yield functional.cross_entropy(*guesses(*puzzle), reduction="sum") / count

    descend(module, losses, run, "Stage 1 of 3: learning the order of actions")
    right = asked = 0
    with torch.no_grad():
        for puzzle in puzzles(held_back, np.random.default_rng(0)):
            guessed, true = guesses(*puzzle)
            right, asked = right + int((guessed.argmax(dim=1) == true).sum()), asked + len(true)
    return right / max(asked, 1)


def learn_next_week(views: Mapping[str, View], shape: Shape, task: Task, run: Run) -> Network:
    """Stage 2: a copy of the views, trained under a tower of its own."""
    network = under_new_tower(views, shape, run.seed, tasks=task.truth.shape[1])

    def losses(rng: np.random.Generator) -> Iterator[Tensor]:
        return _cross_entropies(
            network, task, rng.integers(len(task.rows), size=run.schedule.batch)
        )

    descend(network, losses, run, "Stage 2 of 3: learning to foresee the next week")
    return network


def learn_crawlers(
    views: Mapping[str, View], shape: Shape, task: Task, run: Run, watched: Task | None = None
) -> tuple[Network, list[float]]:
    """Stage 3: a copy of the views under a fresh tower, and the loss on `watched` as it learns."""
    network = under_new_tower(views, shape, run.seed + 1)
    # Or a brief run of a large network would spend most of its time on drawing the curve.
    measured = min(_MOST_MEASURED // 2, max(8, run.schedule.steps * run.schedule.batch // 20))
    sample = watched.thinned(measured) if watched else None
    curve = descend(
        network,
        crawler_losses(network, task, run.schedule.batch),
        run,
        "Stage 3 of 3: learning from the labels",
        (lambda: _mean_loss(network, sample)) if sample else None,
    )
    people = replace(task, weight=None).thinned(_MOST_MEASURED)
    network.typical = embeddings(network, task.sequences, people.rows[~people.truth[:, 0]]).mean(0)
    return network, curve


def under_new_tower(views: Mapping[str, View], shape: Shape, seed: int, tasks: int = 1) -> Network:
    torch.manual_seed(seed)
    return Network(copy.deepcopy(dict(views)), shape, tasks)


def crawler_losses(network: Network, task: Task, batch: int) -> Losses:
    """Batches rich in crawlers, with the log-odds shifted so that they still fit the real mix."""
    crawlers, people = np.flatnonzero(task.truth[:, 0]), np.flatnonzero(~task.truth[:, 0])
    weight = np.ones(len(task.rows)) if task.weight is None else task.weight
    few = max(1, round(batch * _CRAWLER_SHARE_OF_A_BATCH))
    real_odds = weight[crawlers].sum() / weight[people].sum()
    shift = math.log(few / (batch - few) / real_odds)

    def losses(rng: np.random.Generator) -> Iterator[Tensor]:
        drawn = np.r_[rng.choice(crawlers, few), rng.choice(people, batch - few)]
        return _cross_entropies(network, task, drawn, shift)

    return losses


@torch.no_grad()
def embeddings(network: Network, sequences: Sequences, rows: Rows) -> Tensor:
    network.eval()
    embedded = torch.empty(len(rows), sum(network.widths), device=DEVICE)
    for places, batch in by_length(sequences, rows):
        embedded[places] = network.embed(batch)
    return embedded


@torch.no_grad()
def log_odds(network: Network, sequences: Sequences, rows: Rows) -> Floats:
    """Of the network's first task."""
    embedded = embeddings(network, sequences, rows)
    return np.array(network.tower(embedded)[:, 0].cpu().tolist())


def _cross_entropies(
    network: Network, task: Task, drawn: Rows, shift: float = 0
) -> Iterator[Tensor]:
    for places, batch in by_length(task.sequences, task.rows[drawn]):
        truth = torch.tensor(task.truth[drawn[places]], dtype=torch.float32, device=DEVICE)
        loss = functional.binary_cross_entropy_with_logits(network(batch) + shift, truth)
        yield loss * len(places) / len(drawn)


def _mean_loss(network: Network, task: Task) -> float:
    odds = log_odds(network, task.sequences, task.rows)
    return float(np.average(np.logaddexp(0, odds) - task.truth[:, 0] * odds, weights=task.weight))
