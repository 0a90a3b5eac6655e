import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from botsieve.billing.disputes.pairing import pairs
from botsieve.errors import BotsieveError

INSTANTS = st.lists(st.integers(0, 60), max_size=12).map(lambda each: np.array(sorted(each), int))


@given(INSTANTS, INSTANTS, st.integers(0, 15))
def test_the_pairs_are_as_many_and_as_near_as_those_of_an_assignment(ours, theirs, tolerance):
    gaps = abs(ours[:, None] - theirs)
    best = gaps[linear_sum_assignment(np.where(gaps <= tolerance, gaps, 10_000))]
    best = best[best <= tolerance]
    clicks, rows = pairs(ours, theirs, tolerance)
    assert len(set(clicks)) == len(set(rows)) == len(clicks) == len(best)
    assert gaps[clicks, rows].sum() == best.sum()
    assert (gaps[clicks, rows] <= tolerance).all()


def test_a_list_in_which_everything_is_near_everything_is_refused():
    with pytest.raises(BotsieveError, match="Narrow the tolerance"):
        pairs(np.arange(5_000), np.arange(5_000), 5_000)
