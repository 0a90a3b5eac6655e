from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from botsieve.models.aanet.batches import by_length, padded
from botsieve.models.aanet.network import Network, new_views
from botsieve.models.aanet.presets import PRESETS
from botsieve.models.aanet.stages import log_odds
from botsieve.models.aanet.vocabulary import FIRST_ACTION, Vocabulary
from models.aanet.weeks import SHAPE, WORDS, log, sequences_of, visit


def size(module):
    return sum(parameter.numel() for parameter in module.parameters())


def test_the_paper_preset_has_the_documented_size():
    shape = PRESETS["paper"].shape
    full = Vocabulary(("a",) * (shape.most_tokens - FIRST_ACTION), ("k",) * (shape.most_keys - 1))
    network = Network(new_views(shape, full), shape)
    sizes = [*map(size, network.views.values()), size(network.tower)]
    assert sizes == [3_188_160, 1_136_448, 417_152, 640_513]


def test_the_three_inception_networks_start_apart():
    networks = new_views(SHAPE, WORDS)["movement"].networks
    assert len({network.blocks[0].bottleneck.weight.sum().item() for network in networks}) == 3


@pytest.mark.slow
@pytest.mark.parametrize("training", [False, True])
def test_an_embedding_depends_neither_on_padding_nor_on_the_others_in_the_batch(training):
    shape = replace(PRESETS["compact"].shape, inception_depth=4)
    network = Network(new_views(shape, WORDS), shape).train(training)
    far = visit("zz", ["/menu"] * 90, lat=np.linspace(0, 50, 90), lon=0.0)
    users = sequences_of(pd.concat([log(users=4), far]))
    with torch.set_grad_enabled(training):
        together = network.embed(padded(users, np.arange(5)))
        alone = torch.cat([network.embed(padded(users, np.array([row]))) for row in range(5)])
    torch.testing.assert_close(together, alone, atol=1e-5, rtol=0)
    assert together.std(dim=0).mean() > 0.01


def test_batches_hold_users_of_like_length_and_scores_come_back_in_order():
    lengths = [3, 99, 4, 98, *[5] * 20]
    users = sequences_of(pd.concat(visit(f"{n:02}", ["/home"] * k) for n, k in enumerate(lengths)))
    rows = np.arange(len(users))[::-1]
    batches = list(by_length(users, rows))
    assert sorted(np.concatenate([places for places, _ in batches])) == list(range(len(rows)))
    assert [batch.tokens.shape[1] for _, batch in batches] == [107, 13]
    network = Network(new_views(SHAPE, WORDS), SHAPE)
    one_by_one = [log_odds(network, users, np.array([row]))[0] for row in rows]
    assert log_odds(network, users, rows) == pytest.approx(one_by_one, abs=1e-5)
