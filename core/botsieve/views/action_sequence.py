"""A week's actions in the order that AANet reads them, coloured by what each weighed."""

import pandas as pd
import plotly.graph_objects as go

from botsieve.models.aanet.reading import Reading
from botsieve.users.trail import Trail
from botsieve.views.theme import HAM, SPAM, WEIGHTY, framed, label

_DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
_NO_WEIGHT = "rgba(154,165,177,0.3)"
_FEWEST_COLUMNS = 24


def weighed_requests(trail: Trail, reading: Reading) -> pd.DataFrame:
    """The `local_time`, `action` and `weight` of each request that was read, by its number."""
    read = trail.requests.loc[reading.weights.index]
    action = read["action"].fillna(read["topic"]).fillna("no action")
    return read[["local_time"]].assign(action=action, weight=reading.weights)


def action_sequence(trail: Trail, reading: Reading) -> go.Figure:
    """A row for each day with requests, and a cell for each request. The weightiest are ringed."""
    read = weighed_requests(trail, reading)
    day = read["local_time"].dt.day_of_week.map(_DAYS.__getitem__)
    place = read.groupby(day).cumcount() + 1
    tips = [
        f"{label(action)}<br>{time:%a %H:%M:%S}, weight {weight:+.2f}"
        for time, action, weight in read.itertuples(index=False)
    ]
    reach = float(read["weight"].abs().max()) or 1
    cells = go.Heatmap(
        x=place,
        y=day,
        z=read["weight"],
        text=tips,
        hoverinfo="text",
        hoverongaps=False,
        colorscale=[[0, HAM], [0.5, _NO_WEIGHT], [1, SPAM]],
        zmin=-reach,
        zmax=reach,
        xgap=1,
        ygap=6,
        showscale=False,
    )
    weightiest = reading.weightiest().index
    rings = go.Scatter(
        x=place[weightiest],
        y=day[weightiest],
        mode="markers",
        marker={"symbol": "circle-open", "size": 16, "color": WEIGHTY, "line": {"width": 2}},
        hoverinfo="skip",
        cliponaxis=False,
        showlegend=False,
    )
    figure = framed(go.Figure([cells, rings]), height=70 + 28 * day.nunique())
    columns = max(int(place.max()), _FEWEST_COLUMNS)
    figure.update_xaxes(title="Request of the day", range=[0.5, columns + 0.5], fixedrange=True)
    return figure.update_yaxes(autorange="reversed", showgrid=False, fixedrange=True)
