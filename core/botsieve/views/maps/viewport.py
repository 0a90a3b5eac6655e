"""Which part of the world a map opens on, in the Web Mercator projection that deck.gl uses."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from botsieve.users.geometry import KM_PER_DEGREE, Floats
from botsieve.views.maps.outlines import WORLD, Box

_WORLD_PX = 512
_FILLED_SHARE = 0.8
NARROWEST_SHARE = 0.57
"""A map's width follows the window's, which only the browser knows. This share of its usual width
is left in a window of 1024 pixels, so what must be seen is put within it."""


@dataclass(frozen=True)
class Viewport:
    lat: float
    lon: float
    zoom: float
    width_px: int
    height_px: int

    @property
    def degrees_per_px(self) -> float:
        """Degrees of longitude."""
        return float(360 / (_WORLD_PX * 2**self.zoom))

    @property
    def thumbnail(self) -> bool:
        return self.height_px < 300

    def metres_per_px(self, lat: ArrayLike) -> Floats:
        metres: Floats = self.degrees_per_px * KM_PER_DEGREE * 1000 * np.cos(np.radians(lat))
        return metres

    def to_px(self, lat: ArrayLike, lon: ArrayLike) -> tuple[Floats, Floats]:
        """Pixels east and north of the middle."""
        east = wrapped(np.subtract(lon, self.lon))
        north = _northing(lat) - _northing(self.lat)
        return east / self.degrees_per_px, north / self.degrees_per_px

    def lat_at(self, north_px: float) -> float:
        return _latitude(float(_northing(self.lat)) + north_px * self.degrees_per_px)

    def within_world(self) -> "Viewport":
        """Moved, and made lower if need be, so that it shows nothing beyond the poles."""
        south, north = _northing([WORLD.south, WORLD.north])
        half = min(self.height_px * self.degrees_per_px, north - south) / 2
        middle = float(np.clip(_northing(self.lat), south + half, north - half))
        return replace(self, lat=_latitude(middle), height_px=round(2 * half / self.degrees_per_px))

    def box(self, screens: float) -> Box:
        """The area around the middle that is so many times as wide and as high as the view."""
        east = screens * self.width_px / 2 * self.degrees_per_px
        north_px = screens * self.height_px / 2
        return Box(self.lon - east, self.lat_at(-north_px), self.lon + east, self.lat_at(north_px))


def fit(
    lat: ArrayLike, lon: ArrayLike, width_px: int, height_px: int, closest_zoom: float = 14.0
) -> Viewport:
    """The closest view that holds all the points, even in a narrow window.

    It spans 180° where that is the short way.
    """
    lons, northings = np.unique(np.asarray(lon, dtype=float)), _northing(lat)
    gaps = np.diff(lons, append=lons[0] + 360)
    west, across = lons[(gaps.argmax() + 1) % len(lons)], 360 - gaps.max()
    wide, high = across / (width_px * NARROWEST_SHARE), np.ptp(northings) / height_px
    degrees_per_px = max(wide, high, 1e-9) / _FILLED_SHARE
    return Viewport(
        lat=_latitude((northings.min() + northings.max()) / 2),
        lon=float(wrapped(west + across / 2)),
        zoom=float(min(np.log2(360 / _WORLD_PX / degrees_per_px), closest_zoom)),
        width_px=width_px,
        height_px=height_px,
    )


def wrapped(lon: ArrayLike) -> Floats:
    """The same meridian, between -180 and 180."""
    return (np.asarray(lon, dtype=np.float64) + 180) % 360 - 180


def _northing(lat: ArrayLike) -> Floats:
    """In the units of longitude."""
    shown = np.clip(np.asarray(lat, dtype=np.float64), WORLD.south, WORLD.north)
    northing: Floats = np.degrees(np.arcsinh(np.tan(np.radians(shown))))
    return northing


def _latitude(northing: float) -> float:
    lat = np.degrees(np.arctan(np.sinh(np.radians(northing))))
    return float(np.clip(lat, WORLD.south, WORLD.north))
