import numpy as np
import pytest
from scipy.stats import binomtest

from botsieve.review.challenges.intervals import share


@pytest.mark.parametrize("found", [0, 7, 50])
def test_users_drawn_one_by_one_get_the_exact_binomial_interval(found):
    estimate = share(np.arange(50) < found, np.ones(50))
    exact = binomtest(found, 50).proportion_ci()
    assert (estimate.low, estimate.high) == pytest.approx((exact.low, exact.high), abs=0.002)


def test_one_cell_tells_nothing_of_the_others_and_no_cell_gives_no_share():
    assert f"{share([5, 0], [10, 0]):.0%}" == "50% (0% to 100%)"
    assert share([0], [0]) is None


def test_intervals_hold_the_truth_where_crawlers_cluster_in_cells():
    rng = np.random.default_rng(0)

    def arm(rate):
        users = rng.integers(5, 60, 40)
        return share(rng.binomial(users, rng.beta(4 * rate, 4 * (1 - rate), 40)), users)

    pairs = [(arm(0.3), arm(0.2)) for _ in range(300)]
    assert 0.92 < np.mean([a.low < 0.3 < a.high for a, _ in pairs]) < 0.99
    assert 0.92 < np.mean([(a - b).low < 0.1 < (a - b).high for a, b in pairs]) < 0.99
