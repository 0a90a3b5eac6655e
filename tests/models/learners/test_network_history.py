import numpy as np
import pandas as pd

from botsieve.models.examples import Examples
from botsieve.models.learners.network_history import NetworkHistory


def examples():
    """Network 7 sends two bots and then a person. Network 9 sends a person."""
    rows = pd.DataFrame({"source": list("aabcd"), "time": range(5), "label": [1, 1, 1, 0, 0]})
    return Examples(pd.DataFrame({"other": 1, "asn_key": [7, 7, 7, 7, 9]}, dtype="float32"), rows)


def test_an_address_is_judged_only_by_those_that_came_before_it():
    _, known = NetworkHistory.learn(examples())
    np.testing.assert_allclose(known.features["asn_key"], [0.5, 0.5, 1.5 / 2, 2.5 / 3, 0.5])


def test_a_new_network_gets_the_usual_share_and_an_unknown_one_none():
    records, _ = NetworkHistory.learn(examples())
    asked = np.array([[1, 7], [1, 9], [1, 8], [1, 99], [1, np.nan]], np.float32)
    expected = [[1, 2.5 / 4], [1, 0.5 / 2], [1, 0.5], [1, 0.5], [1, np.nan]]
    np.testing.assert_allclose(records.fill(asked), expected)
