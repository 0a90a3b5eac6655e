import numpy as np
import pytest

from botsieve.users.linking import threads
from botsieve.users.linking.threads import find_threads
from users.disguised import as_joined, split, town
from users.trails import lattice


def threads_of(rows, **options):
    return find_threads(*(np.array(rows[c]) for c in ("time_s", "lat", "lon", "who")), **options)


def test_a_thread_follows_a_crawl_through_other_traffic():
    rows = as_joined(split(lattice(10), gap_s=600), town(200))
    found, crawled = threads_of(rows).thread, rows["user_id"].str.startswith("bot")
    its_own = np.isin(found, found[crawled & (found >= 0)])
    assert its_own[crawled].mean() > 0.9 and its_own[~crawled].mean() < 0.03


def test_further_pages_of_a_spot_are_on_its_thread():
    rows = as_joined(split(np.repeat(lattice(6), 3), gap_s=5))
    assert set(threads_of(rows).thread) == {0}


def test_apart_nobody_goes_on_from_another_user():
    rows = as_joined(split(lattice(10), ids=2, dealing="in blocks"))
    found = threads_of(rows, apart=True)
    assert found.thread.tolist() == [0] * 50 + [50] * 50


@pytest.mark.parametrize("middle", [(0, 0), (69.6, 18.9), (-33.9, -70.7)])
def test_the_cells_around_a_point_hold_all_points_within_half_a_side(middle):
    rng = np.random.default_rng(0)
    lat, lon = (at + rng.uniform(-0.03, 0.03, 300) for at in middle)
    cells = threads._cells(lat, lon, 2.4, np.zeros(300, np.int64))
    east = (lon[:, None] - lon) * np.cos(np.radians(middle[0]))
    near = np.hypot(lat[:, None] - lat, east) * 111.2 < 1.18
    searched = (cells[:, :, None] == cells[:, 0]).any(axis=1)
    assert near.sum() > 1000 and searched[near].all() and not searched.all()
