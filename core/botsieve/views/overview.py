"""The overview's own charts."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from botsieve.views.theme import FLAGGED, HAM, SPAM, framed


def by_day(days: pd.DataFrame) -> go.Figure:
    """Spam is a hundredth of the clicks, so it gets an axis of its own under them."""
    days = _whole_months(days)
    figure = make_subplots(rows=2, shared_xaxes=True, vertical_spacing=0.06)
    for row, column, colour in (1, "clicks", HAM), (2, "flagged", FLAGGED), (2, "confirmed", SPAM):
        bars = go.Bar(name=column.capitalize(), x=days["day"], y=days[column], marker_color=colour)
        figure.add_trace(bars, row=row, col=1)
    return framed(figure.update_layout(hovermode="x unified"), height=300)


def _whole_months(days: pd.DataFrame) -> pd.DataFrame:
    """A lone day would fill the chart, and show nothing of where in the month it is."""
    if days.empty:
        return days
    found = pd.DatetimeIndex(days["day"])
    first, last = found.min().replace(day=1), found.max() + pd.offsets.MonthEnd(0)
    counts = days[["clicks", "flagged", "confirmed"]].set_index(found)
    return counts.reindex(pd.date_range(first, last, name="day"), fill_value=0).reset_index()


def kept_by_day(days: pd.DataFrame) -> go.Figure:
    """An extract's rows, on an axis of their own under those of its logs."""
    figure = make_subplots(rows=2, shared_xaxes=True, vertical_spacing=0.06)
    for row, column, colour in (1, "scored", HAM), (2, "kept", FLAGGED):
        bars = go.Bar(name=column.capitalize(), x=days["day"], y=days[column], marker_color=colour)
        figure.add_trace(bars, row=row, col=1)
    return framed(figure.update_layout(hovermode="x unified"), height=240)


def concentration(spam_by_address: "pd.Series[int]") -> go.Figure:
    """The share of the spam that its largest addresses account for."""
    share = spam_by_address.cumsum().to_numpy() / spam_by_address.sum()
    ranks = np.unique(np.geomspace(1, len(share), 200).round().astype(int))
    line = go.Scatter(
        x=ranks,
        y=share[ranks - 1],
        mode="lines" if len(ranks) > 1 else "markers",
        line={"color": SPAM},
        fill="tozeroy",
        hovertemplate="The largest %{x:,} addresses: %{y:.0%} of the spam<extra></extra>",
    )
    figure = go.Figure(line).update_yaxes(tickformat=".0%", range=[0, 1.02])
    return framed(figure.update_xaxes(type="log", dtick=1, title="Addresses, largest first"))
