from datetime import timedelta

import numpy as np

from botsieve.users.thinning import thinned
from users.trails import requests, stored_trail, track


def test_a_short_trail_loses_only_what_cannot_be_drawn(workspace):
    trail = stored_trail(workspace, requests("10:00 59 18", "10:01 nan nan", "10:02 59 18"))
    assert list(thinned(trail, trail.requests).index) == [0, 2]


def test_100000_points_keep_their_shape_their_stop_and_their_jump(workspace):
    row, column = np.divmod(np.arange(100_000), 400)
    lat, lon = 59 + row * 0.002, 18 + np.where(row % 2, 399 - column, column) * 0.002
    lat[70_123:] += 3
    rows = track(lat, lon)
    rows.loc[30_100:, "time"] += timedelta(minutes=20)
    trail = stored_trail(workspace, rows)

    kept = thinned(trail, trail.requests)

    assert len(kept) <= 1500
    assert (len(trail.stops), len(trail.jumps)) == (1, 1)
    assert {trail.stops["first"][0], 70_122, 70_123} <= set(kept.index)
    assert set(np.flatnonzero((column == 0) | (column == 399))) <= set(kept.index)


def test_a_trail_of_nothing_but_jumps_stays_within_the_limit(workspace):
    random = np.random.default_rng(1)
    rows = track(random.uniform(-60, 60, 5000), random.uniform(-180, 180, 5000))
    trail = stored_trail(workspace, rows)
    assert len(trail.jumps) > 4000
    assert len(thinned(trail, trail.requests, limit=200)) == 200


def test_a_user_who_never_moves_is_thinned_evenly(workspace):
    trail = stored_trail(workspace, track(np.full(3000, 59.0), np.full(3000, 18.0)))
    assert set(np.diff(thinned(trail, trail.requests, limit=400).index)) == {30, 31}
