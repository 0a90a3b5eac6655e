from functools import partial

import pandas as pd
import pytest

from botsieve.clicks.wording import describe
from botsieve.models.clicks.scoring import score_clicks
from botsieve.models.quality.drift import (
    feature_drift,
    stability_index,
    verdict_drift,
    what_differs,
)
from builders import store
from models.market import market


def test_the_stability_index_is_zero_for_the_same_values_and_sees_missing_ones():
    values = pd.Series(range(1000), dtype=float)
    assert stability_index(values, values) == pytest.approx(0)
    assert stability_index(values, values.where(values % 2 == 0)) > 0.25


@pytest.mark.parametrize(
    ("feature", "then", "now", "said"),
    [
        (
            "ip_active_days_14d",
            [2] * 10,
            [3] * 10,
            "In the middle then: “Days with clicks in two weeks: 2”. "
            "Now: “Days with clicks in two weeks: 3”.",
        ),
        (
            "hosting",
            [0] * 9 + [1],
            [0] * 6 + [1] * 4,
            "“From a data centre” held for 10% of clicks then, and for 40% now.",
        ),
        (
            "user_clicks_14d",
            range(100),
            [*range(60), *range(160, 200)],
            "At the highest tenth then: “Clicks by this user in two weeks: 90”. "
            "Now: “Clicks by this user in two weeks: 190”.",
        ),
        ("visit_no_assets", [0, 0, 1.2], [0, 0, 1.9], None),
    ],
)
def test_a_warning_says_what_differs_and_never_the_same_of_both_months(feature, then, now, said):
    months = (pd.Series(values, dtype=float) for values in (then, now))
    assert what_differs(*months, partial(describe, feature), "clicks") == said


@pytest.mark.slow
def test_a_month_like_the_last_gets_no_warning(trained):
    store(trained, "clicks", market("2025-10-20", 40, seed=1))
    score_clicks(trained)
    assert verdict_drift(trained, "clicks", "2025-11") == []
    assert feature_drift(trained, "clicks", "2025-11") == []


@pytest.mark.slow
def test_a_month_of_larger_bots_says_what_moved(trained):
    store(trained, "clicks", market("2025-11-01", 20, bot_clicks=60))
    score_clicks(trained)
    assert "flags 60.00% of clicks in 2025-11, against 23.08% in 2025-10" in "".join(
        verdict_drift(trained, "clicks", "2025-11")
    )
    moved = feature_drift(trained, "clicks", "2025-11")
    assert len(moved) == 3 and all("has moved since 2025-10" in warning for warning in moved)
