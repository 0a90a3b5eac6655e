"""What lies under every map: land, borders, city names and a scale, or else street tiles."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any
from urllib.parse import quote

import numpy as np
import pydeck as pdk
from plotly.colors import hex_to_rgb
from pydeck.bindings.json_tools import serialize

from botsieve.users.geometry import EARTH_RADIUS_KM
from botsieve.users.settings import names_tiles
from botsieve.views.maps.gazetteer import city_labels
from botsieve.views.maps.outlines import WORLD, Line, outlines
from botsieve.views.maps.viewport import NARROWEST_SHARE, Viewport, wrapped

CREDIT = "Outlines: Natural Earth. Names: GeoNames (CC BY 4.0)."
TILE_CREDIT = "Street tiles: © CARTO, © OpenStreetMap contributors."

# Outlines are sent in detail for this many views across, and coarsely for the rest of the world.
_DETAILED_SCREENS = 2.5
_ROUND_KM = [digit * 10.0**power for power in range(-2, 4) for digit in (1, 2, 5)]
_LIGHT = {"sea": "#d3e3ec", "land": "#f6f4ee", "line": "#8794a1", "ink": "#33424f"}
_DARK = {"sea": "#0a121a", "land": "#1d2933", "line": "#66798a", "ink": "#c5d0d9"}


@dataclass(frozen=True)
class Look:
    dark: bool = False
    street_tiles: bool = False
    tile_server: str = ""
    """The team's own, which is used in place of CARTO's."""
    tile_credit: str = ""

    @property
    def credit(self) -> str:
        if self.tile_server:
            return f"Street tiles: {self.tile_credit.rstrip('.')}." * bool(self.tile_credit)
        return TILE_CREDIT if self.street_tiles else CREDIT

    def colour(self, name: str, alpha: int = 255) -> list[int]:
        """The colour of the `sea`, the `land`, a `line` or the `ink`."""
        return rgba(self.shade(name), alpha)

    def shade(self, name: str) -> str:
        return (_DARK if self.dark else _LIGHT)[name]


class _CompactDeck(pdk.Deck):  # type: ignore[misc]
    def to_json(self) -> str:
        # pydeck gives each number an indented line, which makes a map several times as large.
        return str(serialize(self, compact=True))


def deck(view: Viewport, look: Look, layers: Iterable[pdk.Layer]) -> pdk.Deck:
    """The layers over the base map. A pickable row's `tip` is its tooltip, shown as plain text.

    deck.gl evaluates any string that starts with `@@`, so a tip must not start with users' text.
    """
    if look.street_tiles or look.tile_server:
        tiles = {"map_provider": "carto", "map_style": _style(look)}
        below, names = [], []
    else:
        # Naming any map style here, even None, makes the browser fetch CARTO's.
        tiles = {"map_provider": None}  # type: ignore[dict-item]
        below, names = _ground(view, look), _cities(view, look)
    # On a thumbnail, names would hide the shape that it is there to show.
    drawn = [*names, *layers] if view.thumbnail else [*layers, *names]
    return _CompactDeck(
        layers=[*below, *drawn, *_scale_bar(view, look)],
        views=[
            pdk.View("MapView", controller={"dragRotate": False, "normalize": False}, repeat=True)
        ],
        # Left to itself, deck.gl zooms in until the world fills the map's height.
        initial_view_state=pdk.ViewState(
            latitude=view.lat, longitude=view.lon, zoom=view.zoom, min_zoom=-2, normalize=False
        ),
        tooltip={
            "text": "{tip}",
            "style": {"maxWidth": "340px", "overflowWrap": "anywhere", "color": "#ffffff"},
        },
        # All layers are flat: draw them in order, not by depth.
        parameters={"depthCompare": "always"},
        **tiles,
    )


def _style(look: Look) -> str:
    """One of CARTO's names, or the address of a style. The provider only chooses the renderer."""
    if not names_tiles(look.tile_server):
        return look.tile_server or ("dark" if look.dark else "light")
    source = {"type": "raster", "tiles": [look.tile_server], "tileSize": 256, "maxzoom": 19}
    # Toned down, so that a trail stands out from any server's colours.
    paint = {"raster-saturation": -0.5, "raster-brightness-max": 0.45 if look.dark else 1}
    layers = [
        {"id": "ground", "type": "background", "paint": {"background-color": look.shade("land")}},
        {"id": "streets", "type": "raster", "source": "own", "paint": paint},
    ]
    style = {"version": 8, "sources": {"own": source}, "layers": layers}
    return "data:application/json," + quote(json.dumps(style))


def rgba(colour: str, alpha: int = 255) -> list[int]:
    return [*hex_to_rgb(colour), alpha]


def lines(name: str, rows: list[dict[str, Any]], **style: Any) -> pdk.Layer:
    """Rows with a `path`. A step across 180° takes the short way."""
    style = {"get_width": 1, "joint_rounded": True, "wrap_longitude": True} | style
    return pdk.Layer("PathLayer", rows, id=name, get_path="path", width_units="'pixels'", **style)


def dots(name: str, rows: list[dict[str, Any]], **style: Any) -> pdk.Layer:
    """Rows with a position `at`. Sizes are in pixels."""
    units = {"radius_units": "'pixels'", "line_width_units": "'pixels'"}
    return pdk.Layer("ScatterplotLayer", rows, id=name, get_position="at", **units, **style)


def distance_rings(view: Viewport, look: Look) -> list[pdk.Layer]:
    """Circles around the middle of the view, so that a scale is in sight at any zoom."""
    view_km = float(view.metres_per_px(view.lat)) * view.height_px / 2000
    radii = [km for km in _ROUND_KM if view_km / 25 < km < min(view_km * 12, 2500)]
    rings = {km: _circle(view.lat, view.lon, km) for km in radii}
    labels = [
        {"at": ring[8].round(5).tolist(), "text": distance(km), "metres": km * 130}
        for km, ring in rings.items()
    ]
    paths = [{"path": ring.round(5).tolist()} for ring in rings.values()]
    return [
        lines("rings", paths, get_color=look.colour("line", 60)),
        _labels("ring-labels", labels, look, get_color=look.colour("line"), size_max_pixels=11),
    ]


def distance(km: float) -> str:
    if km < 1:
        return f"{km * 1000:.0f} m"
    return f"{km:,.0f} km" if km >= 10 else f"{round(km, 1):g} km"


@lru_cache(maxsize=16)
def _ground(view: Viewport, look: Look) -> list[pdk.Layer]:
    box = view.box(_DETAILED_SCREENS)
    near = outlines(box)
    digits = 1 if view.zoom < 2 else 2 if view.zoom < 6 else 3
    sea, land = look.colour("sea"), look.colour("land")
    borders = [{"path": line.round(digits).tolist()} for line in near.borders]
    far = [_areas("far-sea", [WORLD.ring], sea, 0), _areas("far-land", _world(), land, 1)]
    return [
        *(far if box.pieces() != [WORLD] else []),
        _areas("sea", [piece.ring for piece in box.pieces()], sea, digits),
        _areas("land", near.land, land, digits),
        _areas("inland-seas", near.water, sea, digits),
        lines("borders", borders, get_color=look.colour("line", 170)),
    ]


@cache
def _world() -> list[Line]:
    return outlines(WORLD).land


def _areas(name: str, rings: list[Line], colour: list[int], digits: int) -> pdk.Layer:
    rows = [{"polygon": ring.round(digits).tolist()} for ring in rings]
    return pdk.Layer("SolidPolygonLayer", rows, id=name, get_fill_color=colour)


@lru_cache(maxsize=16)
def _cities(view: Viewport, look: Look) -> list[pdk.Layer]:
    cities = city_labels(view, screens=_DETAILED_SCREENS)
    rows = [
        {"at": [lon, lat], "text": name, "metres": round(13 * float(view.metres_per_px(lat)), 1)}
        for name, lat, lon in zip(cities["name"], cities["lat"], cities["lon"], strict=True)
    ]
    ink = look.colour("ink", 220)
    return [
        dots("city-dots", [{"at": row["at"]} for row in rows], get_radius=1.5, get_fill_color=ink),
        _labels("cities", rows, look, get_color=ink, get_pixel_offset=[0, -13]),
    ]


def _scale_bar(view: Viewport, look: Look) -> list[pdk.Layer]:
    """It lies on the ground, so it grows and shrinks with the map."""
    lat, tick = (view.lat_at(px - view.height_px / 2) for px in (14, 20))
    km_per_px = float(view.metres_per_px(lat)) / 1000
    km = max([_ROUND_KM[0], *(km for km in _ROUND_KM if km <= view.width_px / 4 * km_per_px)])
    along_px = np.array([0, 0.5, 1]) * km / km_per_px - 0.42 * NARROWEST_SHARE * view.width_px
    west, middle, east = wrapped(view.lon + along_px * view.degrees_per_px).tolist()
    bar = {"path": [[west, tick], [west, lat], [east, lat], [east, tick]]}
    label = {"at": [middle, tick], "text": distance(km), "metres": km * 400}
    ink = look.colour("ink")
    return [
        lines("scale", [bar], get_color=ink, get_width=1.5),
        _labels("scale-label", [label], look, get_color=ink, get_pixel_offset=[0, -5]),
    ]


def _labels(name: str, rows: list[dict[str, Any]], look: Look, **style: Any) -> pdk.Layer:
    # Sized on the ground with a cap, so that labels shrink instead of piling up when zoomed out.
    return pdk.Layer(
        "TextLayer",
        rows,
        id=name,
        get_position="at",
        get_text="text",
        get_size="metres",
        size_units="'meters'",
        character_set="'auto'",
        font_family="'system-ui, sans-serif'",
        font_weight=500,
        font_settings={"sdf": True, "fontSize": 40, "buffer": 8, "radius": 12, "smoothing": 0.25},
        outline_width=5,
        outline_color=look.colour("land", 230),
        **{"size_max_pixels": 12} | style,
    )


def _circle(lat: float, lon: float, km: float) -> Line:
    """The points at a distance along the globe, clockwise from north."""
    bearing, arc, start = np.linspace(0, 2 * np.pi, 65), km / EARTH_RADIUS_KM, np.radians(lat)
    sine = np.sin(start) * np.cos(arc) + np.cos(start) * np.sin(arc) * np.cos(bearing)
    turn = np.arctan2(
        np.sin(bearing) * np.sin(arc) * np.cos(start), np.cos(arc) - np.sin(start) * sine
    )
    return np.column_stack([wrapped(lon + np.degrees(turn)), np.degrees(np.arcsin(sine))])
