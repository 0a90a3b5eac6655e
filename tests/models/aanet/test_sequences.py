import math
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from botsieve.models.aanet import sequences
from botsieve.models.aanet.curriculum import read_weeks, weeks_before
from botsieve.models.aanet.sequences import CHANNELS
from botsieve.models.aanet.vocabulary import (
    CLS,
    FIRST_ACTION,
    SEP,
    UNKNOWN,
    Vocabulary,
    learn_vocabulary,
)
from botsieve.workspace import Period
from builders import store
from models.aanet.weeks import SHAPE, START, WORDS, log, sequences_of, visit

HOME, SEARCH = FIRST_ACTION, FIRST_ACTION + 1


def motion(rows):
    steps = sequences_of(rows).steps
    return pd.DataFrame(steps["motion"][steps["request"] >= 0], columns=CHANNELS)


def parameters(**values):
    return [{"key": key, "value": value} for key, value in values.items()]


def test_a_week_is_cls_and_then_each_day_with_its_sep():
    wednesday = START + timedelta(days=2)
    rows = pd.concat([visit("a", ["/home", "/new"]), visit("a", ["/search"], wednesday)])
    steps = sequences_of(rows).steps
    assert steps["token"].tolist() == [CLS, HOME, UNKNOWN, SEP, SEP, SEARCH] + [SEP] * 5
    assert steps["request"].tolist() == [-1, 0, 1, -1, -1, 2] + [-1] * 5


def test_each_day_is_cut_to_100_tokens_and_a_week_to_701():
    days = [visit("a", ["/home"] * 150, START + timedelta(days=day)) for day in range(7)]
    steps = sequences_of(pd.concat(days)).steps
    assert len(steps) == 701
    assert np.flatnonzero(steps["token"] == SEP).tolist() == list(range(100, 701, 100))
    assert steps["request"][99:102].tolist() == [98, -1, 150]


@pytest.mark.parametrize(("actions", "token"), [((), UNKNOWN), (("/home", "/home"), SEARCH)])
def test_a_vocabulary_may_be_empty_or_repeat_a_word(actions, token):
    steps = sequences_of(visit("a", ["/home"]), Vocabulary(actions, keys=())).steps
    assert steps["token"].tolist() == [CLS, token, *[SEP] * 7]


def test_the_order_of_rows_and_their_ids_do_not_matter():
    rows = visit("a", ["/shop", "/home", "/menu", "/home"], gap_s=0, lat=[1.0, 2, 3, 4], lon=5.0)
    turned = rows[::-1].assign(request_id=rows["request_id"].to_numpy())
    assert (sequences_of(rows).steps == sequences_of(turned).steps).all()


def test_gaps_and_distances_are_on_a_logarithmic_scale():
    found = motion(visit("a", ["/home"] * 3, gap_s=60, lat=[59, 59.1, 59.2], lon=18.0))
    assert found["gap"].tolist() == pytest.approx([0, math.log(61) / 4, math.log(61) / 4])
    assert np.sinh(found["north"]).tolist() == pytest.approx([-11.12, 0, 11.12], abs=0.01)


@pytest.mark.parametrize(("lat", "lon"), [(-33.9, 151.2), (64.8, -147.7), (0.1, -0.01)])
def test_the_same_walk_reads_the_same_in_any_city(lat, lon):
    north_km, east_km = np.array([0, 2, -1, 5, 0.3]), np.array([0, -3, 1, 4, 9])

    def walk(lat, lon):
        lats = lat + north_km / 111.195
        lons = (lon + east_km / 111.195 / math.cos(math.radians(lat)) + 180) % 360 - 180
        rows = visit("a", ["/home"] * 5, lat=lats, lon=lons, place_lat=lats[1], place_lon=lons[1])
        return motion(rows).to_numpy()

    assert walk(lat, lon) == pytest.approx(walk(59.3, 18.1), abs=0.002)


def test_a_step_over_the_date_line_is_a_short_one():
    found = motion(visit("a", ["/home"] * 2, lat=0.0, lon=[179.99, -179.99]))
    assert np.diff(np.sinh(found["east"])) == pytest.approx(2.224, abs=0.001)


def test_a_missing_position_differs_from_the_middle_of_the_map():
    found = motion(visit("a", ["/home"] * 2, lat=[59, None], lon=[18, None]))
    assert found.drop(columns="gap").to_numpy().tolist() == [[0, 0, 0, 0, 1, 0], [0] * 6]


def test_each_key_has_its_count_distinct_count_and_entropy():
    sent = [parameters(q=q, rnd="1") for q in "aabc"] + [parameters(new="1", newer="1")]
    [context] = sequences_of(visit("a", ["/home"] * 5, params=sent), day_tokens=2).context * 4
    counts = np.c_[np.expm1(context[:, :2]), context[:, 2]]
    q, rnd, unseen = [4, 3, 1.5], [4, 1, 0], [2, 2, 1]
    assert counts == pytest.approx(np.array([q, rnd, unseen]), abs=1e-4)


def test_the_vocabulary_is_what_several_users_shared_in_the_training_period(workspace):
    visits = [visit(user, ["/home"], params=[parameters(q="1")]) for user in "abcd"]
    visits += [visit(user, ["/cart"]) for user in "abc"] + [visit("a", ["/own"] * 9)]
    visits += [visit(user, ["/later"], START + timedelta(days=9)) for user in "abcde"]
    store(workspace, "requests", pd.concat(visits))
    period = Period(START, START + timedelta(days=7))
    learned = learn_vocabulary(workspace.read(), period, SHAPE)
    assert (learned.actions, learned.keys) == (("/home", "/cart"), ("q",))
    narrow = replace(SHAPE, most_tokens=FIRST_ACTION + 1)
    assert learn_vocabulary(workspace.read(), period, narrow).actions == ("/home",)


def test_weeks_read_in_portions_from_disk_are_the_weeks_read_whole(
    workspace, tmp_path, monkeypatch
):
    rows = log(weeks=2, users=7)
    store(workspace, "requests", rows)
    whole = sequences_of(rows)
    monkeypatch.setattr(sequences, "_USERS_AT_ONCE", 3)
    snapshot = workspace.read()
    spooled = read_weeks(snapshot, weeks_before(snapshot, None), WORDS, SHAPE, tmp_path / "weeks")
    assert isinstance(spooled.steps, np.memmap)
    assert spooled.users.groupby("time").size().tolist() == [7, 7]
    assert (spooled.steps[: len(whole.steps)] == whole.steps).all()


def test_the_extra_hour_when_the_clocks_go_back_is_part_of_sunday(workspace, tmp_path):
    store(workspace, "requests", visit("a", ["/home"], pd.Timestamp("2025-10-26 22:30")))
    snapshot = workspace.read()
    read = read_weeks(snapshot, weeks_before(snapshot, None), WORDS, SHAPE, tmp_path / "weeks")
    assert read.steps["token"].tolist() == [CLS, *[SEP] * 6, HOME, SEP]
