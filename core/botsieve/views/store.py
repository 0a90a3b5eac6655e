"""A store's clicks against what was expected."""

from datetime import date, datetime, time, timedelta

import pandas as pd
import plotly.graph_objects as go

from botsieve.views.theme import FLAGGED, HAM, NEUTRAL, framed

_HOUR_MS = 3_600_000
_BAND = "rgba(154, 165, 177, 0.25)"


def days_against_band(days: pd.DataFrame, chosen: date) -> go.Figure:
    figure = _against_expected(days, "day", bar_h=24)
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
        )
    middle, half = datetime.combine(chosen, time()), timedelta(hours=12)
    figure.add_vrect(middle - half, middle + half, line={"color": NEUTRAL, "dash": "dot"})
    figure.update_xaxes(tickformat="%-d %b", dtick=_HOUR_MS * 24 * (1 + len(days) // 16))
    return framed(figure, height=320)


def hours_of_day(hours: pd.DataFrame, day: date) -> go.Figure:
    figure = _against_expected(hours[hours["hour"].dt.date == day], "hour", bar_h=1)
    start = datetime.combine(day, time()) - timedelta(minutes=30)
    figure.update_xaxes(tickformat="%H:%M", range=[start, start + timedelta(days=1)])
    return framed(figure, height=260)


def _against_expected(rows: pd.DataFrame, time_column: str, bar_h: int) -> go.Figure:
    """Only the bars answer the pointer, so that a click always selects one."""
    x, figure = rows[time_column], go.Figure()
    for name, y, colour in (
        ("Not flagged", rows["clicks"] - rows["flagged"], HAM),
        ("Flagged", rows["flagged"], FLAGGED),
    ):
        figure.add_bar(
            name=name,
            x=x,
            y=y,
            width=0.8 * bar_h * _HOUR_MS,  # or a lone bar is a millisecond wide
            marker_color=colour,
            unselected={"marker": {"opacity": 1}},
            customdata=rows[["clicks", "flagged", "expected"]],
            hovertemplate="%{x}: %{customdata[0]:,} clicks<br>%{customdata[1]:,} flagged, "
            "%{customdata[2]:,.0f} expected<extra></extra>",
        )
    line = {"color": NEUTRAL, "shape": "hvh"}
    figure.add_scatter(
        name="Expected", x=x, y=rows["expected"], mode="lines", line=line, hoverinfo="skip"
    )
    return figure.update_layout(barmode="stack", legend_traceorder="normal")
