"""Names of cities and countries, from GeoNames (CC BY 4.0)."""

from functools import cache

import numpy as np
import pandas as pd

from botsieve.ingest.lookups.places import CITIES, COUNTRIES
from botsieve.users.geometry import distance_km
from botsieve.views.maps.viewport import Viewport

_LABEL_PX = (120, 46)
_NEAR_KM = 40.0


def city_labels(view: Viewport, screens: float) -> pd.DataFrame:
    """The largest cities within so many views' widths whose names do not cover each other."""
    cities = _cities()
    x, y = view.to_px(cities["lat"], cities["lon"])
    reach = np.maximum(np.abs(x) / view.width_px, np.abs(y) / view.height_px) * 2
    free = np.flatnonzero(reach < screens)
    chosen = []
    while len(free):
        chosen.append(largest := free[0])
        apart = (abs(x[free] - x[largest]) > _LABEL_PX[0]) | (
            abs(y[free] - y[largest]) > _LABEL_PX[1]
        )
        free = free[apart]
    return cities.iloc[chosen]


def city_near(lat: float, lon: float) -> str | None:
    """The city that a point would be said to lie at: size counts, and nearness counts more."""
    cities = _cities()
    km = distance_km(lat, lon, cities["lat"], cities["lon"])
    pull = np.where(km <= _NEAR_KM, cities["population"] / (km + 5) ** 2, 0)
    return str(cities["name"].iloc[int(pull.argmax())]) if pull.any() else None


def largest_city(country: str) -> tuple[float, float] | None:
    """Its latitude and longitude."""
    cities = _cities()[_cities()["country"] == country]
    return next(zip(cities["lat"], cities["lon"], strict=True), None)


def country_name(code: str) -> str:
    return _countries().get(code, code)


@cache
def _countries() -> dict[str, str]:
    countries = pd.read_parquet(COUNTRIES)
    return dict(zip(countries["code"], countries["name"], strict=True))


@cache
def _cities() -> pd.DataFrame:
    return pd.read_parquet(CITIES)
