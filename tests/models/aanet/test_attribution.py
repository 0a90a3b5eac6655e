from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
import torch

from botsieve.models.aanet import stages
from botsieve.models.aanet.attribution import base_log_odds, position_weights, shapley_values
from botsieve.models.aanet.batches import padded
from botsieve.models.aanet.descent import Run
from botsieve.models.aanet.network import new_views
from botsieve.models.aanet.vocabulary import MASK, UNKNOWN
from models.aanet.weeks import SHAPE, TINY, WORDS, log, sequences_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def trained():
    """A network that has learned that whoever goes to the cart is a crawler."""
    week, rows = sequences_of(log()), np.arange(60)
    task = stages.Task(week, rows, (rows % 3 == 0)[:, None])
    return stages.learn_crawlers(new_views(SHAPE, WORDS), SHAPE, task, Run(TINY.main))[0], week


@torch.no_grad()
def test_shapley_values_are_the_mean_over_every_order_of_the_views(trained):
    network, week = trained
    rows = np.arange(6)
    embedded = stages.embeddings(network, week, rows)
    own = embedded.split(network.widths, dim=1)
    expected = np.zeros((len(rows), 3))
    for order in permutations(range(3)):
        present = list(network.typical.expand_as(embedded).split(network.widths, dim=1))
        for view in order:
            before = network.tower(torch.cat(present, dim=1))
            present[view] = own[view]
            expected[:, view] += (network.tower(torch.cat(present, dim=1)) - before).numpy()[
                :, 0
            ] / 6
    values = shapley_values(network, embedded)
    assert values == pytest.approx(expected, abs=1e-5)
    total = base_log_odds(network) + values.sum(axis=1)
    assert total == pytest.approx(stages.log_odds(network, week, rows), abs=1e-5)
    assert values[0].argmax() == 0


def test_the_requests_weights_add_up_and_point_at_what_was_learned(trained):
    network, week = trained
    user = padded(week, np.array([3]))
    weights = position_weights(network, user)
    masked = torch.where(user.tokens >= UNKNOWN, MASK, user.tokens)
    blank = replace(user, tokens=masked, motion=user.motion * 0)
    assert weights.sum() == pytest.approx((network(user) - network(blank)).item(), abs=0.05)
    assert user.tokens[0, weights.argmax()] == WORDS.tokens - 2
