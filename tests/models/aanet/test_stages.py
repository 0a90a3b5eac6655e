from dataclasses import replace

import numpy as np
import pytest
import torch

from botsieve.models.aanet import stages
from botsieve.models.aanet.descent import Run
from botsieve.models.aanet.network import new_views
from botsieve.models.aanet.presets import Schedule
from botsieve.models.aanet.vocabulary import CLS, MASK, PAD, SEP, UNKNOWN
from botsieve.models.quality.metrics import measure
from models.aanet.weeks import SHAPE, TINY, WORDS, log, sequences_of

USERS = np.arange(120)
UNTRAINED = Schedule(1, 4, 0)


@pytest.fixture(scope="module")
def week():
    return sequences_of(log(users=len(USERS)))


def task_of(week, every, rows=USERS[:60]):
    truth = week.users["source"].str[1:].astype(int).to_numpy() % every == 0
    return stages.Task(week, rows, truth[rows, None])


def auc_on_others(network, week, every):
    others = task_of(week, every, USERS[60:])
    scores = stages.log_odds(network, week, others.rows)
    return measure(others.truth[:, 0], scores, scores > 0).auc


def weights(module):
    return torch.cat([parameter.flatten() for parameter in module.parameters()])


def test_15_percent_of_actions_are_hidden_by_the_80_10_10_split():
    tokens = torch.tensor([CLS, *[7] * 97, SEP, PAD]).repeat(2000, 1)
    shown, hidden = stages.hide(tokens, 2000, np.random.default_rng(0))
    assert not hidden[:, [0, -2, -1]].any()
    assert (shown[~hidden] == tokens[~hidden]).all()
    assert hidden[:, 1:-2].float().mean() == pytest.approx(0.15, abs=0.005)
    fates = [shown[hidden] == MASK, shown[hidden] == 7]
    assert [fate.float().mean() for fate in fates] == pytest.approx([0.8, 0.1], abs=0.01)
    assert shown[hidden & (shown != MASK)].min() >= UNKNOWN


@pytest.mark.slow
def test_stage_1_learns_the_order_of_actions(week):
    def accuracy(schedule):
        encoder = new_views(SHAPE, WORDS)["actions"]
        return stages.learn_masked_tokens(encoder, week, np.tile(USERS, 5), Run(schedule))

    assert accuracy(UNTRAINED) < 0.4 < 0.8 < accuracy(TINY.masked)


@pytest.mark.slow
def test_stage_2_learns_who_will_buy(week):
    def auc(schedule):
        views = new_views(SHAPE, WORDS)
        network = stages.learn_next_week(views, SHAPE, task_of(week, 3), Run(schedule))
        return auc_on_others(network, week, 3)

    assert auc(UNTRAINED) < 0.8 < 0.95 < auc(TINY.auxiliary)


@pytest.mark.slow
def test_stage_3_learns_the_crawlers(week):
    views, watched = new_views(SHAPE, WORDS), task_of(week, 4, USERS[60:])
    network, curve = stages.learn_crawlers(views, SHAPE, task_of(week, 4), Run(TINY.main), watched)
    assert auc_on_others(network, week, 4) > 0.95
    assert curve[-1] < curve[0] / 2


@pytest.mark.slow
def test_stage_3_keeps_the_views_of_stage_2_under_a_fresh_tower(week):
    run = Run(replace(TINY.auxiliary, steps=3))
    second = stages.learn_next_week(new_views(SHAPE, WORDS), SHAPE, task_of(week, 3), run)
    third, _ = stages.learn_crawlers(second.trained_views, SHAPE, task_of(week, 4), Run(UNTRAINED))
    assert torch.equal(weights(third.views), weights(second.views))
    assert not torch.isclose(weights(third.tower), weights(second.tower), atol=1e-4).any()


@pytest.mark.slow
def test_log_odds_fit_the_real_share_of_crawlers_and_not_that_of_a_batch(week):
    same_user, truth = np.zeros(100, int), (np.arange(100) < 10)[:, None]
    task = stages.Task(week, same_user, truth, weight=np.where(truth[:, 0], 1.0, 2.0))
    views = {"context": new_views(SHAPE, WORDS)["context"]}
    network, _ = stages.learn_crawlers(views, SHAPE, task, Run(Schedule(200, 30, 5e-2)))
    # Dropout on the output pulls it a little towards zero.
    assert stages.log_odds(network, week, same_user[:1]) == pytest.approx(np.log(10 / 180), abs=0.5)


@pytest.mark.slow
def test_a_stopped_run_goes_on_to_the_very_weights_of_an_unbroken_one(week, tmp_path):
    def trained(**options):
        run = Run(replace(TINY.main, steps=10), **options)
        views, task = new_views(SHAPE, WORDS), task_of(week, 4)
        network, curve = stages.learn_crawlers(views, SHAPE, task, run, task)
        return weights(network).tolist(), curve

    def stop(share, _):
        if share >= 0.6:
            raise KeyboardInterrupt

    checkpoint, shares = tmp_path / "stage.safetensors", []
    with pytest.raises(KeyboardInterrupt):
        trained(checkpoint=checkpoint, progress=stop)
    resumed = trained(checkpoint=checkpoint, progress=lambda share, _: shares.append(share))
    assert shares == [0.6, 0.7, 0.8, 0.9]
    assert resumed == trained() != trained(seed=1)
