"""A case at a glance: when its clicks came, and which stores they hit."""

from datetime import timedelta

import pandas as pd
import plotly.graph_objects as go

from botsieve.views.theme import FLAGGED, NEUTRAL, framed, label
from botsieve.workspace.period import first_day

_SIDES = {False: ("Not flagged", NEUTRAL), True: ("Flagged or decided", FLAGGED)}
_BURST = timedelta(hours=30)


def click_timeline(clicks: pd.DataFrame, month: str, zone: str) -> go.Figure:
    """The month as a calendar; or, for a burst that would be one dot in it, the burst close up."""
    times, flagged = local_times(clicks["time"], zone), clicks["status"] != "unflagged"
    is_burst = timedelta(0) < times.max() - times.min() < _BURST
    return framed(_burst(times, flagged) if is_burst else _calendar(times, flagged, month), 115)


def _calendar(
    times: "pd.Series[pd.Timestamp]", flagged: "pd.Series[bool]", month: str
) -> go.Figure:
    """A dot for each hour with clicks, days across and hours down, so that a timer draws a line."""
    counts = times.groupby([flagged, times.dt.floor("h")]).size()
    figure = go.Figure()
    for is_flagged, side in counts.groupby(level=0):
        when = pd.DatetimeIndex(side.index.get_level_values(1))
        name, colour = _SIDES[bool(is_flagged)]
        figure.add_scatter(
            name=name,
            mode="markers",
            x=when.normalize(),
            y=when.hour,
            text=[f"{n:,} click{'s' * (n > 1)}" for n in side],
            marker={
                "size": 3 + 4 * (side / max(counts.max(), 4)) ** 0.5,
                "color": colour,
                "line": {"width": 0},
            },
            hovertemplate="%{x|%a %-d %b}, from %{y}:00: %{text}<extra></extra>",
        )
    first = first_day(month)
    after = (first + timedelta(days=31)).replace(day=1)
    figure.update_xaxes(range=[first - timedelta(days=1), after], tickformat="%-d %b")
    return figure.update_yaxes(
        range=[25, -2], tickvals=[0, 6, 12, 18], ticksuffix=":00", zeroline=False
    )


def _burst(times: "pd.Series[pd.Timestamp]", flagged: "pd.Series[bool]") -> go.Figure:
    step = ((times.max() - times.min()) / 40).ceil("s")
    counts = times.groupby([flagged, times.dt.floor(step)]).size()
    figure = go.Figure(layout={"barmode": "stack"})
    for is_flagged, side in counts.groupby(level=0):
        name, colour = _SIDES[bool(is_flagged)]
        figure.add_bar(
            name=name,
            x=side.index.get_level_values(1),
            y=side.to_numpy(),
            width=900 * step.total_seconds(),  # in milliseconds, less a gap
            marker_color=colour,
            hovertemplate="%{x|%a %-d %b %H:%M:%S}: %{y:,}<extra></extra>",
        )
    return figure.update_xaxes(nticks=4).update_yaxes(nticks=3)


def store_bars(stores: pd.DataFrame, limit: int = 3, others: str = "other stores") -> go.Figure:
    """`stores` has `store` and `clicks`. Those past the first `limit` are added up."""
    names, counts = [label(name) for name in stores["store"]], list(stores["clicks"])
    if len(names) > limit + 1:
        names = [*names[:limit], f"{len(names) - limit:,} {others}"]
        counts = [*counts[:limit], sum(counts[limit:])]
    places = list(range(len(names)))  # two stores may share a name
    bars = go.Bar(
        orientation="h",
        y=places,
        x=counts,
        marker_color=FLAGGED,
        texttemplate="%{x:,}",
        textposition="outside",
        hoverinfo="skip",
    )
    figure = go.Figure(bars).update_yaxes(tickvals=places, ticktext=names, autorange="reversed")
    figure.update_xaxes(visible=False, range=[0, 1.25 * max(counts, default=1)])
    return framed(figure, height=10 + 18 * len(names))


def local_times(times: "pd.Series[pd.Timestamp]", zone: str) -> "pd.Series[pd.Timestamp]":
    return times.dt.tz_localize("UTC").dt.tz_convert(zone).dt.tz_localize(None)
