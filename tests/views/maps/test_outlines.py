import numpy as np
import pytest

from botsieve.views.maps.outlines import MOST_CORNERS, WORLD, Box, outlines


def encloses(ring, lon, lat):
    """By counting the sides that a ray to the east crosses."""
    crossings = 0
    for (x1, y1), (x2, y2) in zip(ring, np.roll(ring, 1, axis=0), strict=True):
        crossings += (y1 > lat) != (y2 > lat) and lon < x1 + (lat - y1) * (x2 - x1) / (y2 - y1)
    return crossings % 2 == 1


@pytest.mark.parametrize("reach", [0.01, 3, 20, 200])
@pytest.mark.parametrize(
    ("lon", "lat", "dry"),
    [
        pytest.param(15.2, 59.3, True, id="Örebro"),
        pytest.param(19.5, 56.0, False, id="Baltic Sea"),
        pytest.param(51.0, 42.0, False, id="Caspian Sea"),
        pytest.param(179.5, 67.0, True, id="Chukotka, west of 180"),
        pytest.param(-178.0, 67.5, True, id="Chukotka, east of 180"),
        pytest.param(100.0, -78.0, True, id="Antarctica"),
        pytest.param(-30.0, 67.0, False, id="Denmark Strait"),
    ],
)
def test_land_is_where_it_is_at_every_scale(lon, lat, dry, reach):
    found = outlines(Box(lon - reach, max(lat - reach, -85), lon + reach, min(lat + reach, 85)))
    land, water = (any(encloses(r, lon, lat) for r in rings) for rings in (found.land, found.water))
    assert (land and not water) == dry
    assert found.corners <= MOST_CORNERS


def test_only_the_neighbourhood_is_sent():
    found = outlines(Box(11, 58.5, 12.5, 60))
    corners = np.concatenate(found.land)
    assert corners.min(axis=0) == pytest.approx([11, 58.5])
    assert corners.max(axis=0) == pytest.approx([12.5, 60])
    assert 0 < sum(map(len, found.borders)) < 100 < sum(map(len, outlines(WORLD).borders))


def test_a_box_across_180_degrees_has_land_on_both_sides():
    lons = np.concatenate(outlines(Box(177, -19, 182, -16)).land)[:, 0]
    assert (lons.min(), lons.max()) == pytest.approx((-180, 180))
    assert np.abs(lons).min() >= 177
