import numpy as np
import pytest

from botsieve.orders.shortfall import far_too_few


def flagged(orders, expected):
    orders, expected = np.asarray(orders, float), np.asarray(expected, float)
    return far_too_few(orders, expected, 0.2, len(orders))


def test_the_same_shortfall_counts_among_even_sources_and_not_among_uneven_ones():
    assert flagged([0, 95, 104, 110, 90, 101], [40, *[100] * 5]).tolist() == [True, *[False] * 5]
    assert not flagged([0, 1, 3, 20, 60, 416], [40, *[100] * 5]).any()


def test_among_many_sources_a_small_one_needs_more_to_stand_out():
    assert flagged([0, *[10] * 3], [10] * 4)[0]
    assert not flagged([0, *[10] * 300], [10] * 301)[0]


def test_two_bad_sources_do_not_excuse_each_other():
    assert flagged([0, 1, *[100] * 8], [60, 60, *[100] * 8]).sum() == 2


@pytest.mark.slow
def test_honest_sources_are_seldom_flagged():
    """Their rates are log-normal, which is not the distribution that the test assumes."""
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(200):
        expected = rng.lognormal(3.5, 1, 30).clip(min=3)
        rates = rng.lognormal(0, 0.6, 30)
        rates /= np.average(rates, weights=expected)
        alarms += flagged(rng.poisson(rates * expected), expected).any()
    assert alarms <= 10
