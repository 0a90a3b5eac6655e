import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from botsieve.views.maps.viewport import NARROWEST_SHARE, fit


@given(st.lists(st.tuples(st.floats(-90, 90), st.floats(-180, 180)), min_size=1, max_size=8))
def test_the_view_holds_every_point_and_is_no_wider_than_needed(points):
    lat, lon = np.array(points).T
    view = fit(lat, lon, 600, 400)
    x, y = view.to_px(lat, lon)
    filled = max(np.abs(x).max() / (300 * NARROWEST_SHARE), np.abs(y).max() / 200)
    assert filled == pytest.approx(0.8) or (view.zoom == 14 and filled < 0.8)


def test_the_view_spans_180_degrees_where_that_is_shorter():
    assert fit([-17, -17], [179, -177], 600, 400).lon == -179


def test_a_view_of_the_whole_world_is_no_higher_than_the_world():
    view = fit([38, 59, 31], [-122, 18, 121], 610, 560).within_world()
    assert view.height_px == pytest.approx(512 * 2**view.zoom, rel=0.01)
    assert view.lat == pytest.approx(0, abs=1)
