import duckdb
import numpy as np
import pandas as pd
import pytest

from botsieve.simulate.requests.city import random_city
from botsieve.simulate.requests.crowds import CROWDS, crowd
from botsieve.users import batches
from botsieve.users.linking import relays
from botsieve.users.linking.groups import find_groups
from botsieve.users.linking.joined import shared_habits, ties
from botsieve.users.linking.pieces import week_groups
from botsieve.users.weeks import week_period
from builders import slow_but_first
from users.disguised import as_joined, fives, log, spiral, split, town
from users.trails import WEEK, lattice, shaped

GRID = lattice(10)
BOTS = {f"bot-{n:02}" for n in range(20)}


def groups_in(*tables):
    rows = as_joined(*tables)
    return [set(rows["user_id"][rows["who"].isin(members)]) for members in find_groups(rows)]


def stored_groups(rows):
    with duckdb.connect() as database:
        return week_groups(database.register("requests", rows), week_period(WEEK, "UTC"))


@pytest.mark.parametrize("dealing", slow_but_first(["in turn", "in blocks", "at random"]))
@pytest.mark.parametrize("points", [GRID, spiral(), fives()], ids=["grid", "spiral", "fives"])
def test_the_ids_of_a_crawl_are_one_group_without_the_people_around(points, dealing):
    [found] = groups_in(split(points, dealing=dealing), town())
    assert found <= BOTS and len(found) >= (17 if dealing == "at random" else 20)


def test_ids_that_take_turns_are_found_however_slowly_they_crawl():
    assert groups_in(split(GRID, gap_s=5000), town()) == [BOTS]


def test_two_crawls_at_once_in_one_town_are_two_groups():
    found = groups_in(split(GRID), split(spiral() + 2, name="spy", gap_s=47))
    assert sorted(map(sorted, found)) == [sorted(BOTS), [f"spy-{n:02}" for n in range(20)]]


def test_a_member_on_another_network_and_browser_is_a_passer_by():
    rows = split(GRID).assign(network=1, browser=1)
    rows.loc[rows["user_id"] == "bot-07", ["network", "browser"]] = 2
    assert groups_in(rows) == [BOTS - {"bot-07"}]
    assert shared_habits(as_joined(rows)) == [
        "19 of the 20 ids come from one network.",
        "19 of the 20 ids name the same browser.",
    ]


def test_the_ties_are_put_in_words():
    assert ties(as_joined(split(GRID))) == [
        "Together the requests visit the points of a grid.",
        "The ids take turns, in the same order 100% of the time.",
    ]


@pytest.mark.parametrize("kind", slow_but_first(CROWDS))
def test_a_crowd_is_no_group(kind):
    rng = np.random.default_rng(17)
    city = random_city(rng)
    for _ in range(6):
        rows = crowd(rng, city, kind)
        time = pd.Timestamp(WEEK) + pd.to_timedelta(rows.pop("time_s").round(), "s")
        assert groups_in(rows.assign(time=time, user_id=rows["person"].astype("str"))) == []


def test_passengers_who_take_perfect_turns_along_a_line_are_no_group():
    assert groups_in(split(np.arange(100) * 0.6 + 0j)) == []


def test_a_party_that_is_all_at_each_spot_together_is_no_group_even_on_a_grid():
    assert groups_in(split(np.repeat(lattice(5), 20))) == []


def test_a_crawl_that_moves_only_the_place_looked_at_is_found():
    rows = split(GRID)
    desk = rows.assign(place_lat=rows["lat"], place_lon=rows["lon"], lat=1.0, lon=31.0)
    assert set(stored_groups(desk)["user_id"]) == BOTS


def test_a_week_without_coordinates_or_requests_has_no_groups():
    rows = split(GRID)[["user_id", "time"]]
    assert stored_groups(rows).empty and stored_groups(rows.head(0)).empty


def test_groups_are_named_by_their_start_whatever_the_order_of_rows_or_the_pieces(monkeypatch):
    far = split(GRID + 900, name="far"), split(spiral(), name="spy", hour=100)
    rows = log(split(GRID), *far, town())
    whole = stored_groups(rows)
    assert whole.groupby("group_id")["user_id"].min().to_dict() == {
        "20251103-100000": "bot-00",
        "20251103-100000-2": "far-00",
        "20251107-040000": "spy-00",
    }
    monkeypatch.setattr(batches, "BATCH_REQUESTS", 150)
    pd.testing.assert_frame_equal(stored_groups(rows.sample(frac=1, random_state=0)), whole)


def test_sorting_finds_the_turns_that_a_comparison_of_all_pairs_finds(monkeypatch):
    crawls = split(GRID), split(spiral(), name="spy", gap_s=470)
    ids = relays.summarise_ids(as_joined(*crawls).assign(habit=0))
    quick = relays.taking_turns(ids)

    def every_pair(ids):
        order = np.argsort(ids["first_s"].to_numpy(), kind="stable")
        return ((order[:-lag], order[lag:]) for lag in range(1, len(order)))

    monkeypatch.setattr(relays, "_neighbours", every_pair)
    assert len(quick[0]) == 38
    np.testing.assert_array_equal(quick, relays.taking_turns(ids))


def test_one_id_alone_or_a_handful_is_no_group():
    assert groups_in(shaped(GRID)) == groups_in(split(GRID, ids=4)) == []
