import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchmarks.window_sql import window_features_in_sql
from botsieve.clicks.features import (
    ORIGINS,
    PAPER_FEATURES,
    SPANS_S,
    TARGETS,
    WINDOW_FEATURES,
    feature_blocks,
    features_of,
)
from botsieve.clicks.log import load_log
from botsieve.clicks.wording import describe, topic_of
from botsieve.workspace import Workspace
from botsieve.workspace.period import ALWAYS
from builders import clicks, store

# Steps that land on a window's edge, a microsecond past it, or on the same instant.
HALF_SPANS_US = [span * 10**6 // 2 for span in SPANS_S.values()]
STEPS_US = st.sampled_from([0, 0, 1, 10**6, *HALF_SPANS_US, *(h // 2 for h in HALF_SPANS_US)])
SOMETIMES = st.sampled_from(["1", "2", "3", None])
COLUMNS = ["step", *ORIGINS, *(f"{target}_id" for target in TARGETS)]
LOGS = st.lists(
    st.tuples(STEPS_US, st.sampled_from("ab"), *[SOMETIMES] * 7), min_size=1, max_size=25
)


def as_clicks(lines):
    rows = pd.DataFrame(lines, columns=COLUMNS).astype(dict.fromkeys(COLUMNS[1:], "string"))
    rows["time"] = pd.Timestamp("2025-10-31 22:00") + pd.to_timedelta(
        rows.pop("step").cumsum(), "us"
    )
    return rows.assign(click_id=[f"{number:03}" for number in range(len(rows))])


def by_the_definition(rows):
    """The slow, obvious twin of the sweep."""
    rows = rows.astype(object).where(rows.notna(), None).to_dict("records")
    for click in rows:
        features = {}
        for origin in filter(click.get, ORIGINS):
            for span, span_s in SPANS_S.items():
                near = [
                    other
                    for other in rows
                    if other[origin] == click[origin]
                    and abs(other["time"] - click["time"]) <= pd.Timedelta(seconds=span_s / 2)
                ]
                features[f"{origin}_clicks_{span}"] = len(near)
                for target in TARGETS:
                    theirs = [other[f"{target}_id"] for other in near]
                    features[f"{origin}_distinct_{target}_{span}"] = len(set(theirs) - {None})
                    if own := click[f"{target}_id"]:
                        features[f"{origin}_same_{target}_{span}"] = theirs.count(own)
                        features[f"{origin}_share_{target}_{span}"] = theirs.count(own) / len(near)
        yield [features.get(name, np.nan) for name in WINDOW_FEATURES]


def all_features(workspace):
    blocks = feature_blocks(workspace.read(), ALWAYS)
    return pd.concat([features for _, features in blocks], ignore_index=True)


@settings(max_examples=20, suppress_health_check=[HealthCheck.too_slow])
@given(lines=LOGS, block_rows=st.integers(1, 9), stride=st.integers(1, 3))
def test_the_sweep_equals_the_definition(tmp_path_factory, lines, block_rows, stride):
    workspace, rows = Workspace(tmp_path_factory.mktemp("log")), as_clicks(lines)
    store(workspace, "clicks", rows)
    by_month = all_features(workspace)
    expected = np.array(list(by_the_definition(rows)), dtype=np.float32)
    np.testing.assert_array_equal(by_month[WINDOW_FEATURES], expected)

    log = load_log(workspace.read(), ALWAYS)
    blocks = features_of(log, np.arange(0, len(rows), stride), block_rows)
    np.testing.assert_array_equal(pd.concat(block for _, block in blocks), by_month[::stride])


def test_the_benchmarks_window_sql_equals_the_definition(workspace):
    draw = np.random.default_rng(0)
    steps = draw.choice([0, 1, *HALF_SPANS_US], 40)
    rows = as_clicks([(step, "a", *draw.choice(["1", "2", None], 7)) for step in steps])
    store(workspace, "clicks", rows)
    in_sql = window_features_in_sql(workspace.read())
    np.testing.assert_allclose(in_sql, np.array(list(by_the_definition(rows))), rtol=1e-6)


def test_the_thesis_has_312_window_features_and_three_flags():
    assert (len(set(WINDOW_FEATURES)), len(set(PAPER_FEATURES))) == (312, 315)


def test_the_flags_follow_the_local_clock_and_the_home_region(workspace):
    lines = "04:59:59 a s", "05:00 a s", "22:59:59 a s", "23:00 a s"  # an hour later in Stockholm
    store(workspace, "clicks", clicks(*lines, country=["SE", "NO", "DE", None]))
    features = all_features(workspace)
    assert features["night"].tolist() == [1, 0, 0, 1]
    np.testing.assert_array_equal(features["home_country"], [1, 0, 0, np.nan])
    np.testing.assert_array_equal(features["home_region"], [1, 1, 0, np.nan])


def test_an_addresss_hours_and_nights_are_counted(workspace):
    bot = [f"01:{minute}0 bot s1" for minute in range(5)]
    person = ["10:00:00 p s1", "10:00:10 p s2", "10:00:40 p s3", "10:02:10 p s3"]
    store(workspace, "clicks", clicks(*bot, *person))
    features = all_features(workspace)
    names = ["ip_clicks_14d", "ip_active_hours_14d", "ip_night_share_14d"]
    assert features.loc[2, names].tolist() == [5, 1, 1]
    assert features.loc[6, names].tolist() == [4, 1, 0]


def test_a_networks_key_is_the_one_that_stored_models_know(workspace):
    rows = clicks("10:00 a s", "10:01 b s", asn=["64512", None], range=["192.0.2.0/24", None])
    store(workspace, "clicks", rows)
    keys = all_features(workspace)[["asn_key", "range_key"]]
    np.testing.assert_array_equal(keys, [[12263588, 10729917], [np.nan, np.nan]])


def test_every_feature_has_a_sentence_and_the_topics_are_few(workspace):
    store(workspace, "clicks", clicks("10:00 a s"))
    names = list(all_features(workspace))
    assert len({topic_of(name) for name in names}) <= 15
    for name in names:
        assert "_" not in describe(name, 1, 0.5) + describe(name, np.nan, None)


@pytest.mark.parametrize(
    ("feature", "value", "typical", "sentence"),
    [
        (
            "ip_same_store_10h",
            412,
            2,
            "412 clicks on this store from this address in 10 hours; typical is 2",
        ),
        (
            "asn_distinct_top_category_10s",
            1,
            None,
            "1 top category clicked from this network in 10 seconds",
        ),
        (
            "ip_night_share_14d",
            0.5,
            0,
            "50% of the address's clicks come at night; typical is 0%",
        ),
    ],
)
def test_sentences(feature, value, typical, sentence):
    assert describe(feature, value, typical) == sentence


@pytest.mark.parametrize("needed", [["range_clicks_10s", "user_clicks_14d"], ["hosting"]])
def test_only_what_a_model_needs_is_swept_and_comes_out_the_same(built_small, needed):
    log = load_log(built_small.read(), ALWAYS)
    [(_, everything)] = features_of(log, np.arange(500))
    [(_, some)] = features_of(log, np.arange(500), needed=needed)
    assert set(needed) <= set(some) and "ip_clicks_10s" not in some
    pd.testing.assert_frame_equal(some, everything[some.columns])
