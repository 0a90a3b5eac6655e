import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from botsieve.views.maps.viewport import fit


@given(st.lists(st.tuples(st.floats(-90, 90), st.floats(-180, 180)), min_size=1, max_size=8))
def test_the_view_holds_every_point_and_is_no_wider_than_needed(points):
    lat, lon = np.array(points).T
    view = fit(lat, lon, 600, 400)
    x, y = view.to_px(lat, lon)
    filled = max(np.abs(x).max() / 300, np.abs(y).max() / 200)
    assert filled == pytest.approx(0.8) or (view.zoom == 14 and filled < 0.8)


def test_the_view_spans_180_degrees_where_that_is_shorter():
    assert fit([-17, -17], [179, -177], 600, 400).lon == -179
