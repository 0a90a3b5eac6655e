import numpy as np
import pandas as pd
import pytest

from botsieve.errors import BotsieveError
from botsieve.models.cards import Model
from botsieve.models.clicks.explaining import explain_clicks
from botsieve.models.clicks.predicting import predict
from botsieve.models.clicks.scoring import score_clicks
from botsieve.models.clicks.staleness import stale_months
from botsieve.models.registry import active_card, set_threshold
from builders import clicks, store
from models.market import market


def scores(workspace):
    return workspace.read().frame("FROM click_scores ORDER BY time, click_id")


def stretches_scored(workspace):
    asked = []

    def spy(source, model, period, *others):
        asked.append((f"{period.start:%m-%d %H}", f"{period.end:%m-%d %H}"))
        return predict(source, model, period, *others)

    score_clicks(workspace, predictor=spy)
    return asked


def test_the_bots_and_only_they_are_flagged_in_the_later_days_too(trained):
    assert score_clicks(trained).months == {"2025-09": (572, 132), "2025-10": (988, 228)}
    assert trained.read().rows("SELECT DISTINCT label FROM click_flags") == [(1,)]
    assert stale_months(trained) == []


def test_the_starter_finds_the_bots_with_no_labels_and_says_what_it_is(workspace):
    store(workspace, "clicks", market(days=3, bot_clicks=150).assign(label=None))
    assert "has seen only simulated data" in str(score_clicks(workspace))
    flagged = workspace.read().rows("SELECT DISTINCT ip FROM click_flags WHERE cause = 'model'")
    assert sorted(flagged) == [("10.13.200.1",), ("10.14.200.1",), ("10.15.200.1",)]


@pytest.mark.slow
def test_scores_within_40_hours_of_the_newest_click_are_provisional(trained):
    score_clicks(trained)
    rows = scores(trained)
    near = rows["time"] > rows["time"].max() - pd.Timedelta(hours=40)
    assert near.sum() > 0 and rows["provisional"].equals(near)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("day", "expected"),
    [
        ("2025-10-20", [("10-18 08", "10-31 23")]),
        ("2025-09-22", [("09-20 08", "09-30 22"), ("09-30 22", "10-07 00")]),
    ],
)
def test_a_new_day_rescores_only_what_can_see_it_and_gives_the_same_scores(trained, day, expected):
    score_clicks(trained)
    late = market(day, 1, seed=5)
    store(trained, "clicks", late.assign(click_id="late" + late["click_id"]))
    assert stretches_scored(trained) == expected
    stepwise = scores(trained)
    for month in "2025-09", "2025-10":
        score_clicks(trained, month)
    pd.testing.assert_frame_equal(stepwise, scores(trained))


@pytest.mark.slow
def test_a_new_threshold_changes_the_flags_without_scoring_again(trained):
    score_clicks(trained)
    set_threshold(trained, active_card(trained, "clicks").model_id, 1e-9)
    assert stretches_scored(trained) == []
    assert trained.read().value("SELECT count(DISTINCT click_id) FROM click_flags") == 1560


@pytest.mark.slow
@pytest.mark.parametrize("label", [0, 1])
def test_a_clicks_reasons_sum_to_its_score_also_after_more_clicks_come(trained, label):
    score_clicks(trained)
    click = trained.read().frame(
        "FROM clicks JOIN click_scores USING (click_id, time) WHERE label = $label "
        "ORDER BY time DESC LIMIT 1",
        label=label,
    )
    with trained.write("test") as change:
        change.execute("INSERT INTO imports VALUES (1, 'clicks', now(), 'a', false, '{}', NULL)")
    score_clicks(trained, "2025-10")
    later = market("2025-10-19", 1, seed=5).assign(ip=click["ip"][0], import_id=2)
    store(trained, "clicks", later.assign(click_id="late" + later["click_id"]))

    explanation = explain_clicks(trained, click)
    assert explanation.score == pytest.approx(click["score"][0], rel=1e-3)
    assert len(explanation.reasons) < 15


def test_clicks_that_their_subnet_flags_keep_their_values_and_no_others_do(trained, monkeypatch):
    def doubt(_, features):
        """Four addresses of the subnet are certain, and every other click is doubtful."""
        return np.where(features["hosting"] == 1, 1, active_card(trained, "clicks").threshold / 2)

    subnet = clicks(*(f"10:00 192.0.2.{n} a" for n in range(1, 7)), range="192.0.2.0/24")
    elsewhere = clicks("10:00 198.51.100.1 a", click_id="elsewhere")
    store(trained, "clicks", pd.concat([subnet.assign(hosting=subnet.index < 4), elsewhere]))
    monkeypatch.setattr(Model, "score", doubt)
    score_clicks(trained, "2025-11")
    snapshot = trained.read()
    assert snapshot.value("SELECT count(*) FROM click_flags WHERE cause = 'rotating_subnet'") == 2
    assert set(snapshot.frame("FROM click_values")["click_id"]) == set(subnet["click_id"])


def test_a_month_with_nothing_to_flag_is_scored_and_keeps_no_values(trained):
    store(trained, "clicks", clicks("10:00 198.51.100.1 a"))
    assert score_clicks(trained, "2025-11").months == {"2025-11": (1, 0)}
    assert trained.read().value("SELECT count(*) FROM click_values") == 0


def test_a_month_with_no_clicks_is_named(trained):
    with pytest.raises(BotsieveError, match="no clicks in 2024-01"):
        score_clicks(trained, "2024-01")
