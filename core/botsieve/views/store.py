"""A store's clicks against what was expected."""

from datetime import date, datetime, time, timedelta

import pandas as pd
import plotly.graph_objects as go

from botsieve.views.theme import FLAGGED, HAM, NEUTRAL, framed

_HOUR_MS = 3_600_000
_BAND = "rgba(154, 165, 177, 0.3)"


def days_against_band(days: pd.DataFrame, chosen: date) -> go.Figure:
    figure = _against_expected(days, "day")
    for edge, fill in ("low", None), ("high", "tonexty"):
        figure.add_scatter(
            name="Expected band",
            x=days["day"],
            y=days[edge],
            mode="lines",
            line={"width": 0, "shape": "hvh"},
            fill=fill,
            fillcolor=_BAND,
            showlegend=bool(fill),
            hoverinfo="skip",
            zorder=-1,
        )
    middle, half = datetime.combine(chosen, time()), timedelta(hours=12)
    figure.add_vrect(middle - half, middle + half, line={"color": NEUTRAL, "dash": "dot"})
    figure.update_xaxes(tickformat="%-d %b", dtick=_HOUR_MS * 24 * (1 + len(days) // 16))
    return framed(figure, height=320)


def hours_of_day(hours: pd.DataFrame, day: date) -> go.Figure:
    figure = _against_expected(hours[hours["hour"].dt.date == day], "hour")
    start = datetime.combine(day, time()) - timedelta(minutes=30)
    figure.update_xaxes(tickformat="%H:%M", range=[start, start + timedelta(days=1)])
    return framed(figure.update_traces(width=0.8 * _HOUR_MS, selector={"type": "bar"}), height=260)


def _against_expected(rows: pd.DataFrame, time_column: str) -> go.Figure:
    x = rows[time_column]
    figure = go.Figure()
    figure.add_bar(name="Not flagged", x=x, y=rows["clicks"] - rows["flagged"], marker_color=HAM)
    figure.add_bar(name="Flagged", x=x, y=rows["flagged"], marker_color=FLAGGED)
    figure.add_scatter(
        name="Expected",
        x=x,
        y=rows["expected"].round(1),
        mode="lines",
        line={"color": NEUTRAL, "shape": "hvh"},
    )
    figure.update_traces(unselected={"marker": {"opacity": 1}}, selector={"type": "bar"})
    return figure.update_layout(barmode="stack", hovermode="x unified", legend_traceorder="normal")
