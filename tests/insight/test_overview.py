import pandas as pd
import pytest

from botsieve.insight.overview import overview
from botsieve.review.decisions import decide_clicks
from builders import clicks, store
from review.flagging import MONTH, scored, visits


def test_spam_stands_beside_ham_by_local_hour_region_and_store(workspace):
    rows = clicks(
        "02:30 192.0.2.1 a", "02:31 192.0.2.1 a", "10:00 192.0.2.2 a", "23:30 192.0.2.3 b",
        label=[1, 1, 0, 0], country=["US", "US", "SE", "NO"],
    )  # fmt: skip
    store(workspace, "clicks", rows)
    found = overview(workspace, "2025-11")

    assert found.days["clicks"].tolist() == [3, 1]
    assert found.hours[["hour", "spam", "ham"]].values.tolist() == [
        [0, 0, 1],
        [3, 2, 0],
        [11, 0, 1],
    ]
    assert found.regions[["region", "spam", "ham"]].values.tolist() == [
        ["Home", 0, 1],
        ["Neighbours", 0, 1],
        ["Abroad", 2, 0],
    ]
    assert found.addresses_behind_half == 1
    assert overview(workspace, "2025-11", store="b").total("clicks") == 1


@pytest.mark.slow
def test_it_follows_decisions_on_flagged_and_unflagged_clicks_and_later_imports(workspace):
    flagged, plain = visits(5, label=[1, None, None, None, None]), visits(4, "192.0.2.9", None)
    scored(workspace, flagged, plain)

    def totals():
        found = overview(workspace, MONTH)
        [row] = found.stores[["clicks", "flagged", "confirmed", "spam"]].values.tolist()
        return [*row, found.undecided_clicks, found.undecided_amount]

    assert totals() == [9, 5, 1, 5, 4, 8]
    decide_clicks(workspace, pd.concat([flagged[:2], plain[:3]]), "spam", "Bots")
    decide_clicks(workspace, flagged[2:3], "ham", "A person")
    assert totals() == [9, 5, 5, 7, 2, 4]
    store(workspace, "clicks", clicks("10:00 192.0.2.7 s1", "10:01 192.0.2.7 s1", label=[1, 0]))
    assert totals() == [11, 5, 6, 8, 2, 4]
