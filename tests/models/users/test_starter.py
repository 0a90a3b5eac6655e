import numpy as np
import pandas as pd
import pytest

from benchmarks.strangers import CRAWLERS, stranger_log
from botsieve.behaviour.signals import SIGNALS
from botsieve.models.registry import STARTERS, read_model
from botsieve.models.users.scoring import score_requests
from botsieve.models.users.starter import BUSY_REQUESTS, simulated_examples
from users.trails import shaped

STARTER = read_model(STARTERS / "users")


def flags(log):
    return score_requests(STARTER, log).to_pandas().set_index("user_id")["flagged"]


@pytest.mark.slow
def test_it_fits_the_features_and_the_simulator_as_they_are():
    fresh = simulated_examples(range(5000, 5004))
    assert [*fresh.features, *SIGNALS] == STARTER.card.features
    busy = fresh.where(fresh.features["requests"] >= BUSY_REQUESTS)
    flagged = STARTER.score(busy.features) >= STARTER.card.threshold
    assert flagged[busy.label].mean() >= 0.95
    assert flagged[~busy.label].mean() <= 0.02


@pytest.mark.slow
def test_it_tells_apart_users_that_share_no_code_with_the_simulator():
    log = stranger_log(seed=7, each=6)
    is_crawler = log.groupby("user_id")["kind"].first().isin(CRAWLERS)
    flagged = flags(log)
    assert flagged[is_crawler].mean() >= 0.95
    assert flagged[~is_crawler].mean() <= 0.02


def test_volume_speed_or_a_lone_request_flags_nobody():
    noise = np.random.default_rng(0).normal(0, 0.01, (20_000, 2)) @ [1, 1j]
    flight = np.r_[np.zeros(600), np.arange(300) * 14, np.full(900, 4200)]
    log = pd.concat(
        [
            shaped(noise, "a phone on a table", 1),
            shaped(flight + noise[:1800], "a passenger", 60),
            shaped([0], "a passer-by"),
        ]
    )
    assert list(flags(log)) == [False] * 3
