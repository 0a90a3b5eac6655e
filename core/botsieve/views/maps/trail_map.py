"""A trail on the map: the path coloured by time or id, stops, viewed places and jumps."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pydeck as pdk

from botsieve.users.thinning import MOST_POINTS
from botsieve.users.trail import Trail
from botsieve.views.maps.basemap import Look, deck, distance, distance_rings, dots, lines, rgba
from botsieve.views.maps.outlines import WORLD
from botsieve.views.maps.viewport import Viewport, fit
from botsieve.views.rhythm import request_colours
from botsieve.views.theme import FLAGGED, SPAM, WEIGHTY

_MOST_MARKS = MOST_POINTS // 4
_LONGEST_TIP = 140


def fit_trail(requests: pd.DataFrame, width_px: int, height_px: int) -> Viewport:
    """The view of these requests' positions, but for stray fixes; else of the viewed places."""
    on_path = requests[requests["located"] & ~requests["stray"]]
    lon, lat = _positions(on_path if len(on_path) else requests[requests["mapped"]]).T
    return fit(lat, lon, width_px, height_px)


def trail_map(
    trail: Trail,
    points: pd.DataFrame,
    view: Viewport,
    look: Look,
    *,
    marked: pd.DataFrame | None = None,
    weighty: pd.DataFrame | None = None,
    edition: int = 0,
) -> pdk.Deck:
    """Draw `points`, from `thinned`, and ring the `marked` requests and AANet's `weighty` ones.

    Each pickable row has its request's `number`. A new `edition` renames those layers, which
    makes the browser forget what was clicked in them.
    """
    colours = request_colours(trail, points, look.dark)
    requests = [
        {"at": at, "colour": colour, "number": number, "tip": tip}
        for at, colour, number, tip in zip(
            _positions(points).tolist(), colours, points.index, _tips(trail, points), strict=True
        )
    ]
    crowded = len(points) > (60 if view.thumbnail else 300)
    sights = _sight_lines(points)
    places = [{"at": sight["path"][1]} for sight in sights]
    jumps = _jumps(trail, points)
    picking = {"pickable": True, "auto_highlight": True, "highlight_color": rgba(FLAGGED)}
    layers = [
        *distance_rings(view, look),
        dots(
            "stretch",
            [{"at": at} for at in _marks(points[points["in_stretch"]])],
            get_radius=4.5 if view.thumbnail else 6 if crowded else 9,
            get_fill_color=rgba(FLAGGED, 120),
        ),
        lines("sight-lines", sights, get_color=look.colour("line", 70 if crowded else 150)),
        dots("places", places, get_radius=1.6, get_fill_color=look.colour("line", 200)),
        dots(
            f"stops-{edition}",
            _stops(trail, points),
            get_radius="radius",
            get_fill_color=look.colour("ink", 22),
            get_line_color=look.colour("ink", 170),
            stroked=True,
            **picking,
        ),
        lines(
            "path",
            _legs(trail, points, colours),
            get_color="colour",
            get_width=1.3 if crowded else 2.2,
            opacity=0.45,
        ),
        lines(
            f"jumps-{edition}",
            jumps,
            get_color=rgba(SPAM, 220 if len(jumps) < 30 else 110),
            get_width=2 if len(jumps) < 30 else 1.2,
            get_dash_array=[4, 3],
            extensions=[{"@@type": "PathStyleExtension", "dash": True}],
            **picking,
        ),
        dots(
            "landings",
            [{"at": jump["path"][1]} for jump in jumps],
            get_radius=4 if view.thumbnail else 6,
            filled=False,
            stroked=True,
            get_line_width=1.5,
            get_line_color=rgba(SPAM),
        ),
        dots(
            f"requests-{edition}",
            requests,
            get_radius=2.8 if crowded else 4.5,
            get_fill_color="colour",
            **picking,
        ),
        dots(
            "weighty",
            [] if weighty is None else [{"at": at} for at in _marks(weighty)],
            get_radius=9,
            filled=False,
            stroked=True,
            get_line_width=2.5,
            get_line_color=rgba(WEIGHTY),
        ),
        dots(
            "marked",
            [] if marked is None else [{"at": at} for at in _marks(marked)],
            get_radius=11,
            stroked=True,
            get_line_width=3,
            get_fill_color=rgba(FLAGGED, 70),
            get_line_color=rgba(FLAGGED),
        ),
    ]
    return deck(view, look, layers)


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def _positions(requests: pd.DataFrame) -> np.ndarray:
    """The user's longitude and latitude, or else the viewed place's."""
    own = requests["located"].to_numpy()[:, None]
    return _drawable(np.where(own, requests[["lon", "lat"]], requests[["place_lon", "place_lat"]]))


def _drawable(positions: np.ndarray) -> np.ndarray:
    corners = (WORLD.west, WORLD.south), (WORLD.east, WORLD.north)
    return np.asarray(np.clip(positions, *corners).round(5))


def _marks(requests: pd.DataFrame) -> list[list[float]]:
    marks: list[list[float]] = _positions(requests[requests["mapped"]]).tolist()
    return marks


def _tips(trail: Trail, points: pd.DataFrame) -> list[str]:
    asked = points["url"].fillna(points["action"]).fillna(points["topic"]).astype("string")
    cut = asked.mask(asked.str.len() > _LONGEST_TIP, asked.str[:_LONGEST_TIP] + "…")
    notes = np.select(
        [points["stray"], ~points["located"]], [" · stray fix", " · the viewed place"], ""
    )
    statuses = (" · status " + points["status"].astype("Int64").astype("string")).fillna("")
    times = points["local_time"].dt.strftime("%a %d %b %H:%M:%S").astype("string")
    if trail.members:
        times += " · " + points["user_id"].astype("string").str[:_LONGEST_TIP]
    return list(times + statuses + notes + ("\n" + cut).fillna(""))


def _legs(trail: Trail, points: pd.DataFrame, colours: list[list[int]]) -> list[dict[str, Any]]:
    """The path, in runs of one colour. It breaks at each jump, also at one thinned away."""
    on_path = (points["located"] & ~points["stray"]).to_numpy()
    positions = _positions(points).tolist()
    jumps_so_far = np.searchsorted(trail.jumps["last"], points.index, side="right")
    legs: list[dict[str, Any]] = []
    steps = np.flatnonzero(on_path)
    for before, here in pairwise(steps):
        if jumps_so_far[before] != jumps_so_far[here] or positions[before] == positions[here]:
            continue
        last = legs[-1] if legs else None
        if last and last["colour"] == colours[here] and last["path"][-1] == positions[before]:
            last["path"].append(positions[here])
        else:
            legs.append({"path": [positions[before], positions[here]], "colour": colours[here]})
    return legs


def _sight_lines(points: pd.DataFrame) -> list[dict[str, Any]]:
    both = points[points["located"] & points["placed"]]
    places = _drawable(both[["place_lon", "place_lat"]].to_numpy())
    pairs = np.unique(np.stack([_positions(both), places], axis=1), axis=0)
    return [{"path": pair} for pair in pairs.tolist() if pair[0] != pair[1]]


def _stops(trail: Trail, points: pd.DataFrame) -> list[dict[str, Any]]:
    stops = trail.stops[trail.stops["first"].isin(points.index)].nlargest(_MOST_MARKS, "duration_s")
    arrivals = trail.requests.loc[stops["first"]]
    return [
        {
            "at": at,
            "radius": round(min(7 + (seconds / 300) ** 0.5, 20)),
            "number": number,
            "tip": f"Stop of {duration(seconds)} from {arrived:%a %d %b %H:%M}",
        }
        for at, number, arrived, seconds in zip(
            _positions(arrivals).tolist(),
            arrivals.index,
            arrivals["local_time"],
            stops["duration_s"],
            strict=True,
        )
    ]


def _jumps(trail: Trail, points: pd.DataFrame) -> list[dict[str, Any]]:
    jumps = trail.jumps[trail.jumps["last"].isin(points.index)].nlargest(_MOST_MARKS, "km")
    ends = [_positions(trail.requests.loc[jumps[end]]) for end in ("first", "last")]
    return [
        {
            "path": path,
            "number": number,
            "tip": f"Impossible jump: {distance(km)} in {duration(gap_s)}",
        }
        for path, number, km, gap_s in zip(
            np.stack(ends, axis=1).tolist(), jumps["last"], jumps["km"], jumps["gap_s"], strict=True
        )
    ]
