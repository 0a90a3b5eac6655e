import math
from datetime import timedelta

import pytest

from botsieve.clicks.wording import describe, direction, topic_of, within
from botsieve.models.explanation import Explanation, Reason, Wording
from botsieve.models.users import sentences
from botsieve.users.features import VIEWED
from botsieve.views.waterfall import waterfall

TYPICAL = {"ip_clicks_80h": 4, "ip_night_share_14d": 0, "ip_clock_hours_14d": 2, "home_country": 1}
WORDING = Wording(topic_of, describe, TYPICAL, direction)


@pytest.mark.parametrize(
    ("feature", "value", "log_odds", "telling"),
    [
        ("ip_clicks_80h", 90, 1, True),
        ("ip_clicks_80h", 1, -1, True),
        ("ip_clicks_80h", 1, 1, False),
        ("ip_clicks_80h", 90, -1, False),
        ("ip_clicks_80h", 4, 1, False),
        ("ip_clicks_80h", math.nan, 1, False),
        ("ip_night_share_14d", 0, -1, False),
        ("home_country", 0, 1, True),
        ("home_country", 0, -1, False),
        ("visit_assets", -2, -1, True),
        ("visit_assets", 0, 1, False),
    ],
)
def test_a_reason_tells_if_it_differs_as_its_arrow_points(feature, value, log_odds, telling):
    [reason] = WORDING.reasons({feature: log_odds}, {feature: value})
    assert reason.telling == telling


def test_a_topic_is_worded_by_a_feature_that_differs():
    added = {"ip_night_share_14d": 2.0, "ip_clock_hours_14d": 0.5, "ip_clicks_80h": 3.0}
    values = {"ip_night_share_14d": 0, "ip_clock_hours_14d": 17, "ip_clicks_80h": 4}
    explanation = Explanation("m1", 0, tuple(WORDING.reasons(added, values)))
    assert explanation.log_odds == 5.5
    assert explanation.for_spam() == [
        "The address clicks in 17 of the day's 24 hours; typical is 2"
    ]


def test_no_window_is_longer_than_the_log():
    def said(feature):
        return within(timedelta(minutes=41), describe(feature, 57, None))

    assert said("ip_clicks_80h") == "57 clicks from this address in the whole log"
    assert said("user_clicks_14d") == "Clicks by this user in the whole log: 57"
    assert said("ip_clicks_10m") == "57 clicks from this address in 10 minutes"


def test_equal_lengths_are_not_one_times_as_long():
    assert sentences.describe("gap_fold", 1.01, 12) == (
        "Longer pauses are just as long as shorter ones; typical is 12"
    )


@pytest.mark.parametrize(("rows", "last"), [(1, "Score 0.88"), (50, "All together")])
def test_the_waterfall_names_a_score_only_for_one_click_and_has_room_for_its_labels(rows, last):
    figure = waterfall(Explanation("m1", -1, (Reason("Pace", "Fast", 3),), rows))
    assert figure.data[0].y[-1] == last
    low, high = figure.layout.xaxis.range
    assert (low < -1.4, high > 2.4) == (True, True)


@pytest.mark.parametrize(
    ("feature", "value", "typical", "log_odds"),
    [
        ("requests", 5, 40, 1),
        ("file_share", 0.9, 0.2, 1),
        ("same_gap_share", 0.9, 0.1, -1),
        (VIEWED + "return_share", 0.9, 0.1, 1),
        ("robots_share", 0.0001, 0, 1),
    ],
)
def test_a_users_reason_never_reads_against_its_arrow(feature, value, typical, log_odds):
    words = Wording(sentences.topic_of, sentences.describe, {feature: typical}, sentences.direction)
    [reason] = words.reasons({feature: log_odds}, {feature: value})
    assert not reason.telling


def test_what_rounds_to_the_typical_value_is_written_as_it():
    [reason] = WORDING.reasons({"ip_night_share_14d": 1}, {"ip_night_share_14d": 0.00001})
    assert not reason.telling
    assert describe("store_surprise_10h", 1.02, None) == "The store got its usual clicks"
