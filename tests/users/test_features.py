import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from pytest import approx

from botsieve.users import batches
from botsieve.users.features import VIEWED
from botsieve.users.measures.movement import MOVEMENT
from botsieve.users.measures.visits import Vocabulary
from users.trails import features_of, lattice, requests, shaped


def some(user, **expected):
    assert user[list(expected)].to_dict() == approx(expected, rel=0.01, abs=0.001)


def test_visit_statistics():
    rows = requests(
        *("10:00 nan nan", "10:01 nan nan", "10:04 nan nan", "12:04 nan nan"),
        url=["/a/1", "/a/1", "/a/2", "/b"],
        action=["/a/{id}", "/a/{id}", "/a/{id}", "/b"],
        topic=["a", "a", "a", "b"],
        status=[200, 304, 404, 200],
        method=["GET", "GET", "HEAD", "POST"],
    )
    anna = features_of(rows, vocabulary=Vocabulary(actions=("/b",))).loc["anna"]
    some(anna, requests=4, repeat_share=0.25, actions=2, topics=2, action_entropy=0.811)
    some(anna, success_share=0.5, unchanged_share=0.25, refused_share=0.25, head_share=0.25)
    some(anna, duration_s=7440, gap_mean_s=2480, gap_std_s=np.std([60, 180, 7200]))
    some(anna, sittings=2, sitting_longest_s=240, lone_request_share=0.25, daily_rest_h=21)
    assert anna["action_share:/b"] == 0.25
    assert anna[list(MOVEMENT)].isna().all()


def test_what_the_log_lacks_is_missing_and_not_zero():
    anna = features_of(shaped(lattice())).loc["anna"]
    lacking = ["repeat_share", "actions", "success_share", "referred_share", "image_share"]
    assert anna[[*lacking, "parameter_keys", "place_distance_km", VIEWED + "places"]].isna().all()


@pytest.mark.parametrize(("followers", "expected"), [(1, np.nan), (10, 0)])
def test_no_referrer_counts_only_where_others_send_one(followers, expected):
    users = [
        requests("10:00 1 1", user=f"user {n}", referrer="/" if n < followers else None)
        for n in range(40)
    ]
    assert features_of(*users).at["user 39", "referred_share"] == approx(expected, nan_ok=True)


def sending(user, tokens, cells):
    params = [
        [{"key": "token", "value": str(token)}, {"key": "cell", "value": str(cell)}]
        for token, cell in zip(tokens, cells, strict=True)
    ]
    return shaped(np.zeros(8), user).assign(params=params)


def test_a_frozen_token_and_an_ever_changing_cell_show():
    people = [sending(f"user {n}", range(8), "aaaaaaaa") for n in range(6)]
    features = features_of(
        *people, sending("bot", "xxxxxxxx", range(8)), vocabulary=Vocabulary(parameters=("cell",))
    )
    some(features.loc["bot"], frozen_parameter=1, restless_parameter=1, parameter_keys=2)
    some(features.loc["user 0"], frozen_parameter=0, restless_parameter=0)
    cell = features.filter(like=":cell")
    assert (list(cell.loc["bot"]), list(cell.loc["user 0"])) == ([8, 8, 3], [8, 1, 0])


def test_speed_and_radius_of_an_even_walk():
    anna = features_of(shaped(np.arange(21) * 0.5, gap_s=360)).loc["anna"]
    some(anna, speed_kmh=5, step_km=0.5, gyration_km=np.std(np.arange(21) * 0.5), places=21)
    some(anna, straightness=1, same_step_share=1, same_gap_share=1, progress=1, jumps=0)
    some(anna, return_share=0, round_trip_share=0)


def test_a_commuter_returns_home():
    day = [0] * 8 + [5 + 2j] * 9 + [1j] + [0] * 6
    anna = features_of(shaped(day * 3, gap_s=3600)).loc["anna"]
    some(anna, places=3, home_share=1, home_day_share=1, round_trip_share=1, return_share=0.7)
    some(anna, longest_stay_s=13 * 3600)


def test_a_stray_fix_changes_no_distance():
    walk = np.arange(60) * 0.1 + 0j
    strayed = np.where(np.arange(60) == 30, 900j, walk)
    features = features_of(shaped(walk, "clean", 60), shaped(strayed, "anna", 60))
    some(features.loc["anna"], jumps=0, far_hops=0, stray_share=1 / 60)
    assert features.at["anna", "gyration_km"] == approx(features.at["clean", "gyration_km"], 0.02)


def test_a_lattice_fits_at_any_rotation_and_in_any_order():
    random = np.random.default_rng(0)
    jitter = random.normal(0, 0.03, (144, 2)) @ [1, 1j]
    grids = [
        shaped(random.permutation(lattice(degrees=angle) + jitter), f"{angle}°")
        for angle in (0, 17, 45, 71)
    ]
    fit = features_of(*grids, shaped(random.uniform(0, 6, (144, 2)) @ [1, 1j]))["lattice_fit"]
    assert fit.pop("anna") < 0.25
    assert fit.min() > 0.7


def test_places_looked_at_are_measured_apart_from_the_trail():
    looks = shaped(lattice())
    desk = looks.assign(place_lat=looks["lat"], place_lon=looks["lon"], lat=1.0, lon=30.0)
    anna = features_of(desk).loc["anna"]
    some(anna, places=1, viewed_places=144, place_distance_km=108.5)


def test_a_trail_across_the_date_line_is_as_small_as_any():
    here = shaped(lattice())
    across = here.assign(user_id="across", lon=(here["lon"] + 149.98 + 180) % 360 - 180)
    features = features_of(here, across)
    some(features.loc["across"], **features.loc["anna", ["gyration_km", "step_km", "jumps"]])


def test_batches_and_the_order_of_rows_change_nothing(monkeypatch):
    random = np.random.default_rng(0)
    users = [sending(f"user {n}", random.integers(n + 1, size=8), range(8)) for n in range(12)]
    rows = pd.concat([*users, shaped(lattice())])
    words = Vocabulary(parameters=("token",))
    whole = features_of(rows, vocabulary=words)
    monkeypatch.setattr(batches, "BATCH_REQUESTS", 70)
    assert_frame_equal(features_of(rows.sample(frac=1, random_state=0), vocabulary=words), whole)
