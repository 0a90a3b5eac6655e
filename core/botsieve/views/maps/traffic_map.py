"""Where flagged requests were made, over everyone else's."""

from typing import Any

import numpy as np
import pandas as pd
import pydeck as pdk

from botsieve.users.traffic import Traffic
from botsieve.views.maps.basemap import Look, deck, dots, rgba
from botsieve.views.maps.gazetteer import city_near, country_name, largest_city
from botsieve.views.maps.viewport import Viewport, fit
from botsieve.views.theme import HAM, SPAM

_AREA_DEGREES = 0.1
_NAMED_CELLS = 150
_CELL_PX = 9


def hot_spots(cells: pd.DataFrame) -> pd.DataFrame:
    """The cells of `area_cells` with the most flagged requests, each with the `area` it lies in."""
    spots = cells[cells["spam"] > 0].head(_NAMED_CELLS)
    names = [
        city_near(lat, lon) or f"Near {lat:.0f}°, {lon:.0f}°"
        for lat, lon in zip(spots["lat"], spots["lon"], strict=True)
    ]
    return spots.assign(area=pd.array(names, dtype="str"))


def area_cells(traffic: Traffic) -> pd.DataFrame:
    """The whole world's requests, in cells the size of a town. Empty if none has a position."""
    return traffic.by_cell(_AREA_DEGREES)


def busiest_areas(spots: pd.DataFrame) -> list[str]:
    """The areas' names, from the most flagged requests to the fewest."""
    return list(spots.groupby("area")["spam"].sum().sort_values(ascending=False).index)


def closer_look(
    traffic: Traffic, cells: pd.DataFrame, width_px: int, height_px: int
) -> tuple[Viewport, pd.DataFrame]:
    """The view of these cells' flagged requests, and its traffic in cells of a few pixels."""
    view = fit_traffic(cells, width_px, height_px)
    reach = view.degrees_per_px * width_px
    return view, traffic.by_cell(view.degrees_per_px * _CELL_PX, (view.lat, view.lon), reach)


def fit_traffic(cells: pd.DataFrame, width_px: int, height_px: int, zoom: float = 10) -> Viewport:
    """The view of the cells with flagged requests, or of all if none has any."""
    shown = cells[cells["spam"] > 0] if cells["spam"].any() else cells
    return fit(shown["lat"], shown["lon"], width_px, height_px, closest_zoom=zoom).within_world()


def country_cells(countries: pd.DataFrame) -> pd.DataFrame:
    """For logs with no coordinates: each country's requests, put at its largest city."""
    cells = [
        {"lat": at[0], "lon": at[1], "spam": spam, "ham": ham, "area": country_name(code)}
        for code, spam, ham in countries[["country", "spam", "ham"]].to_numpy()
        if (at := largest_city(code))
    ]
    return pd.DataFrame(cells, columns=["lat", "lon", "spam", "ham", "area"])


def traffic_map(cells: pd.DataFrame, view: Viewport, look: Look) -> pdk.Deck:
    """A bubble for each cell. A flagged one has its row's `number` in `cells`."""
    flagged = cells[cells["spam"] > 0]
    rows = [
        bubble | {"number": number, "tip": _tip(cell)}
        for bubble, number, cell in zip(
            _bubbles(flagged, "spam"), flagged.index, flagged.to_dict("records"), strict=True
        )
    ]
    layers = [
        dots(
            "others",
            _bubbles(cells[cells["ham"] > 0], "ham"),
            get_radius="radius",
            get_fill_color=rgba(HAM, 70),
        ),
        dots(
            "flagged",
            rows,
            get_radius="radius",
            get_fill_color=rgba(SPAM, 150),
            get_line_color=rgba(SPAM),
            stroked=True,
            pickable=True,
            auto_highlight=True,
        ),
    ]
    return deck(view, look, layers)


def _bubbles(cells: pd.DataFrame, side: str) -> list[dict[str, Any]]:
    largest_px = 24 if len(cells) < 60 else 14 if len(cells) < 400 else 7
    radii = 2 + largest_px * np.sqrt(cells[side].to_numpy(float) / cells[side].max())
    positions = cells[["lon", "lat"]].to_numpy(float).round(4).tolist()
    return [{"at": at, "radius": round(r, 1)} for at, r in zip(positions, radii, strict=True)]


def _tip(cell: dict[Any, Any]) -> str:
    about = cell["area"] if "area" in cell else f"Busiest suspect: {cell['user_id']}"
    return f"{cell['spam']:,} flagged and {cell['ham']:,} other requests\n{about}"
