"""When a user is active: the trail's timeline, and the week by day and hour."""

import colorsys
from datetime import timedelta
from functools import cache

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb, sample_colorscale

from botsieve.users.trail import Trail
from botsieve.views.theme import FLAGGED, NEUTRAL, framed

# From early to late. Neither has the red of a jump or the amber of the marked request.
_ON_LIGHT = ["#6a1fb0", "#2f5fd0", "#0d93a8", "#1fa463", "#93b80f"]
_ON_DARK = ["#b57bff", "#5c9dff", "#22d3e0", "#4be08c", "#e3f45a"]
_SHADES = 48
_BAR_WIDTHS = list(pd.to_timedelta(["1s", "10s", "1min", "5min", "15min", "1h", "6h", "1D"]))
_MOST_BARS = 170
_GOLDEN_TURN = 0.381966


def request_colours(trail: Trail, requests: pd.DataFrame, dark: bool) -> list[list[int]]:
    """By id in a group's trail, and else by time."""
    if not trail.members:
        return time_colours(trail, requests["local_time"], dark)
    colours = id_colours(trail, dark)
    return [colours[user_id] for user_id in requests["user_id"]]


def id_colours(trail: Trail, dark: bool) -> dict[str, list[int]]:
    """Ids that follow each other get hues far apart. One that is left out is grey."""
    colours = {}
    for rank, user_id in enumerate(dict.fromkeys([*trail.requests["user_id"], *trail.members])):
        lightness = (0.62 if dark else 0.36) + 0.12 * (rank % 2)
        shade = colorsys.hls_to_rgb(rank * _GOLDEN_TURN % 1, lightness, 0.8)
        colours[user_id] = [round(255 * part) for part in shade]
    return colours | {user_id: [*hex_to_rgb(NEUTRAL)] for user_id in trail.left_out}


def time_colours(trail: Trail, times: "pd.Series[pd.Timestamp]", dark: bool) -> list[list[int]]:
    """The colour of each local time, on a ramp from the trail's start to its end."""
    start, end = trail.span
    shares = ((times - start) / (end - start)).to_numpy(dtype=float)
    colours: list[list[int]] = _ramp(dark)[
        (shares * _SHADES).clip(0, _SHADES - 1).astype(int)
    ].tolist()
    return colours


def timeline(trail: Trail, dark: bool, height: int, *, axes: bool = True) -> go.Figure:
    """Requests over time, in the colours of the path: it is also the map's legend.

    A crawl inside the week stands on an amber band. A group's bars are grey.
    """
    start, end = trail.span
    width = next((w for w in _BAR_WIDTHS if (end - start) / w <= _MOST_BARS), _BAR_WIDTHS[-1])
    counts = trail.requests["local_time"].dt.floor(width).value_counts().sort_index()
    colours = time_colours(trail, counts.index.to_series() + width / 2, dark)
    inks = NEUTRAL if trail.members else [f"rgb({r},{g},{b})" for r, g, b in colours]
    bars = go.Bar(
        x=counts.index,
        y=counts,
        offset=0,
        width=width.total_seconds() * 900,
        marker={"color": inks, "line": {"width": 0}},
        hovertemplate="%{x|%a %d %b %H:%M}: %{y:,} requests<extra></extra>",
    )
    figure = framed(go.Figure(bars), height)
    for first, last in trail.stretches:
        band = pd.Timestamp(first).floor(width), pd.Timestamp(last).ceil(width)
        edge = {"width": 2, "color": FLAGGED}
        figure.add_vrect(*band, fillcolor=FLAGGED, opacity=0.35, line=edge, layer="below")
    ticks = "%a %d" if end - start > timedelta(days=2) else "%a %H:%M"
    ticks = "%d %b" if end - start > timedelta(days=8) else ticks
    figure.update_xaxes(range=[start, end], tickformat=ticks, visible=axes, fixedrange=True)
    return figure.update_yaxes(visible=axes, fixedrange=True)


def daily_rhythm(trail: Trail, colour: str) -> go.Figure:
    """Requests in each hour of each day. People leave the nights empty."""
    times = trail.requests["local_time"].dt
    counts = np.bincount(times.day_of_week * 24 + times.hour, minlength=7 * 24).reshape(7, 24)
    # Any activity at all must stand out from none, however busy the busiest hour is.
    shade = np.where(counts > 0, 0.3 + 0.7 * np.sqrt(counts / max(counts.max(), 1)), 0)
    cells = go.Heatmap(
        z=shade,
        y=["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"],
        customdata=counts,
        colorscale=[[0, "rgba(154,165,177,0.14)"], [1, colour]],
        zmin=0,
        zmax=1,
        xgap=2,
        ygap=2,
        showscale=False,
        hovertemplate="%{y} %{x}:00: %{customdata:,} requests<extra></extra>",
    )
    figure = framed(go.Figure(cells), height=150)
    figure.update_xaxes(dtick=6, ticksuffix=":00", fixedrange=True)
    return figure.update_yaxes(autorange="reversed", dtick=1, showgrid=False, fixedrange=True)


@cache
def _ramp(dark: bool) -> np.ndarray:
    shades = sample_colorscale(_ON_DARK if dark else _ON_LIGHT, _SHADES, colortype="tuple")
    return np.rint(np.array(shades) * 255).astype(int)
