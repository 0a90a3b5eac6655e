"""Suspect traffic beside the rest, by hour of day and by country."""

import html
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from botsieve.filters.terms import AnyOf, Filter, Not, equal
from botsieve.views.theme import HAM, SPAM, framed, label

_UNKNOWN, _OTHERS = "Unknown", "Others"


def by_hour(counts: pd.DataFrame, names: tuple[str, str] = ("Spam", "Valid")) -> go.Figure:
    """`counts` has `hour`, `spam` and `ham`. Each side is drawn as shares of its own total."""
    counts = counts.set_index("hour").reindex(range(24), fill_value=0)
    figure = _side_by_side(counts, list(range(24)), names)
    return figure.update_xaxes(title="Hour of day", dtick=3)


def by_group(
    counts: pd.DataFrame, column: str, names: tuple[str, str] = ("Spam", "Valid"), limit: int = 8
) -> go.Figure:
    """`counts` has `column`, `spam` and `ham`. Groups past the `limit` largest are added up."""
    counts = counts.fillna({column: _UNKNOWN}).set_index(column)[["spam", "ham"]]
    if len(counts) > limit:
        counts = counts.loc[(counts / counts.sum()).sum(axis=1).sort_values(ascending=False).index]
        counts = pd.concat([counts[:limit], counts[limit:].sum().to_frame(_OTHERS).T])
    figure = _side_by_side(counts, [label(group) for group in counts.index], names)
    return figure.update_xaxes(type="category")


def filter_of_bar(figure: go.Figure, column: str, bar: object) -> Filter:
    """The clicks behind one bar of a chart by day, by hour or `by_group`."""
    if bar == _OTHERS:
        named = (html.unescape(group) for group in figure.data[0].x)
        shown = [equal(column, None if n == _UNKNOWN else n) for n in named if n != _OTHERS]
        return Not(AnyOf(tuple(shown)))
    if column == "day":  # the browser may add a time
        return equal(column, str(bar)[:10])
    return equal(column, None if bar == _UNKNOWN else html.unescape(str(bar)))


def _side_by_side(counts: pd.DataFrame, groups: list[Any], names: tuple[str, str]) -> go.Figure:
    bars = [
        go.Bar(
            name=name,
            x=groups,
            y=counts[side] / max(counts[side].sum(), 1),
            customdata=counts[side],
            marker_color=colour,
            hovertemplate="%{x}: %{y:.1%} (%{customdata:,})",
        )
        for side, name, colour in zip(("spam", "ham"), names, (SPAM, HAM), strict=True)
    ]
    return framed(go.Figure(bars).update_yaxes(tickformat=".0%"))
