"""An explanation as steps from the base to the score."""

from itertools import accumulate

import plotly.graph_objects as go

from botsieve.models.explanation import Explanation
from botsieve.views.theme import HAM, NEUTRAL, SPAM, framed, label

_LABEL_ROOM = 0.17
"""Beside the outermost bars, as a share of the width that the bars take."""
_LABEL_PX = 36
"""A label such as "+12.3" needs as much in a narrow chart as in a wide one."""


def waterfall(explanation: Explanation, topics: int = 6) -> go.Figure:
    """The weightiest topics by name and the others as one step, so that the steps add up.

    The last bar names a score only for one row: the mean of several log-odds gives none.
    """
    named, others = explanation.reasons[:topics], explanation.reasons[topics:]
    steps = [(each.topic, each.log_odds, each.sentence * each.telling) for each in named]
    if others:
        rest = sum(reason.log_odds for reason in others)
        steps.append(("Everything else", rest, ", ".join(reason.topic for reason in others)))
    total = f"Score {explanation.score:.2f}" if explanation.rows == 1 else "All together"
    steps = [
        ("Starting point", explanation.base, "Before anything is known"),
        *steps,
        (total, explanation.log_odds, "The sum of the steps above"),
    ]
    figure = go.Figure(
        go.Waterfall(
            orientation="h",
            measure=["absolute", *["relative"] * (len(steps) - 2), "total"],
            y=[label(topic) for topic, _, _ in steps],
            x=[value for _, value, _ in steps],
            text=[f"{value:+.1f}" for _, value, _ in steps],
            hovertext=[label(sentence) for _, _, sentence in steps],
            hoverinfo="text",
            textposition="outside",
            cliponaxis=False,
            increasing={"marker": {"color": SPAM}},
            decreasing={"marker": {"color": HAM}},
            totals={"marker": {"color": NEUTRAL}},
            connector={"line": {"color": NEUTRAL, "width": 1}},
        )
    )
    ends = [0, *accumulate(value for _, value, _ in steps[:-1])]
    room = _LABEL_ROOM * (max(ends) - min(ends))
    figure.update_xaxes(
        title="← a person  ·  weight  ·  spam →", range=[min(ends) - room, max(ends) + room]
    )
    figure.update_yaxes(autorange="reversed", dtick=1)
    return framed(figure, height=70 + 30 * len(steps)).update_layout(margin_r=_LABEL_PX)
