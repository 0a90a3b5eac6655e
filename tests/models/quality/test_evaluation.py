import pandas as pd
import pytest

from botsieve.models.quality.evaluation import ALL, UNSEEN, intervals, slices


def scored(sources):
    """1,000 ham, and 1,000 spam of which half is found. Each source is found whole or missed."""
    spam = pd.DataFrame({"source": [f"bot{n % sources}" for n in range(1000)], "label": True})
    spam["score"] = [0.9 if n % 2 else 0.3 for n in range(1000)]
    ham = pd.DataFrame(
        {"source": [f"person{n}" for n in range(1000)], "label": False, "score": 0.1}
    )
    rows = pd.concat([spam, ham], ignore_index=True)
    return rows.assign(flagged=rows["score"] > 0.5, weight=1.0)


@pytest.mark.slow
def test_few_large_sources_give_a_wider_interval_than_many_small():
    (low, high), (close_low, close_high) = (intervals(scored(n))["recall"] for n in (4, 1000))
    assert low < 0.2 and high > 0.8
    assert 0.45 < close_low < 0.5 < close_high < 0.55


def test_each_month_and_the_unseen_sources_are_measured_apart():
    rows = scored(4)
    rows["month"] = rows["flagged"].map({True: "2025-10", False: "2025-11"})
    rows["unseen"] = rows["source"] != "bot0"
    recall = {part.name: round(part.figures.recall, 2) for part in slices(rows, resamples=0)}
    assert recall == {ALL: 0.5, UNSEEN: 0.67, "2025-10": 1, "2025-11": 0}
