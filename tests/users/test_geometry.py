import numpy as np
import pytest

from botsieve.users.geometry import distance_km, impossible_jumps

STOCKHOLM, GOTHENBURG, MALMO = (59.3293, 18.0686), (57.7089, 11.9746), (55.6050, 13.0038)
NOWHERE = (np.nan, np.nan)


def jumps(times, *points):
    lat, lon = zip(*points, strict=True)
    return np.flatnonzero(impossible_jumps(times, lat, lon)).tolist()


def test_distance_between_known_cities():
    assert distance_km(*STOCKHOLM, *GOTHENBURG) == pytest.approx(397, abs=1)


def test_distance_takes_the_short_way_across_the_date_line():
    assert distance_km([0, np.nan], [179.5, 0], 0, -179.5) == pytest.approx(
        [111.2, np.nan], abs=0.1, nan_ok=True
    )


def test_a_jump_is_marked_where_it_arrives():
    assert jumps([1, 11, 21, 31], STOCKHOLM, STOCKHOLM, GOTHENBURG, MALMO) == [2, 3]


def test_a_flight_is_not_a_jump():
    assert jumps([1, 2701], STOCKHOLM, MALMO) == []


def test_a_stray_fix_is_not_a_jump():
    assert jumps([1, 61, 121, 181], STOCKHOLM, MALMO, STOCKHOLM, STOCKHOLM) == []


def test_going_to_and_fro_all_the_time_is_jumping():
    assert jumps(np.arange(12) * 7, *[STOCKHOLM, MALMO] * 6) == list(range(1, 12))


def test_times_rounded_to_the_hour_make_no_jump():
    uppsala = (59.8586, 17.6389)
    assert jumps([3600, 3600, 7200], STOCKHOLM, uppsala, uppsala) == []
    assert jumps([3601, 3601, 7200], STOCKHOLM, uppsala, uppsala) == [1]


def test_points_without_coordinates_are_passed_over():
    assert jumps([1, 2, 3], STOCKHOLM, NOWHERE, MALMO) == [2]
    assert jumps([1], NOWHERE) == []
    assert impossible_jumps([], [], []).tolist() == []
