import numpy as np
import pytest

from botsieve.simulate.draws import Lottery, elapsed, runs


def test_a_lottery_follows_its_weights_and_never_draws_a_zero():
    drawn = Lottery(np.array([0, 1, 0, 3, 0])).draw(np.random.default_rng(0), 10_000)
    assert set(drawn) == {1, 3}
    assert (drawn == 3).mean() == pytest.approx(0.75, abs=0.02)


def test_a_draw_beside_a_position_stays_in_its_group():
    groups = np.array([0, 0, 4, 7, 7])
    positions = np.repeat([1, 2, 3], 100)
    drawn = Lottery(np.ones(5)).beside(np.random.default_rng(0), positions, groups)
    assert [set(part) for part in drawn.reshape(3, -1)] == [{0, 1}, {2}, {3, 4}]


def test_each_run_has_its_own_clock():
    run, place = runs(np.array([2, 0, 3]))
    assert run.tolist() == [0, 0, 2, 2, 2]
    assert elapsed(np.array([9.0, 1, 9, 2, 3]), place).tolist() == [0, 1, 0, 2, 5]
