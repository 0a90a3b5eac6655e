import pandas as pd
import pytest

from botsieve.models.clicks.scoring import score_clicks
from botsieve.models.quality.drift import feature_drift, stability_index, verdict_drift
from builders import store
from models.market import market


def test_the_stability_index_is_zero_for_the_same_values_and_sees_missing_ones():
    values = pd.Series(range(1000), dtype=float)
    assert stability_index(values, values) == pytest.approx(0)
    assert stability_index(values, values.where(values % 2 == 0)) > 0.25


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
