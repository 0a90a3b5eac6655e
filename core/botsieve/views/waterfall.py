"""An explanation as steps from the base to the score."""

import plotly.graph_objects as go

from botsieve.models.explanation import Explanation
from botsieve.views.theme import HAM, NEUTRAL, SPAM, framed, label


def waterfall(explanation: Explanation, topics: int = 6) -> go.Figure:
    """The weightiest topics by name and the others as one step, so that the steps add up."""
    named, others = explanation.reasons[:topics], explanation.reasons[topics:]
    steps = [(reason.topic, reason.log_odds, reason.sentence) for reason in named]
    if others:
        rest = sum(reason.log_odds for reason in others)
        steps.append(("Everything else", rest, ", ".join(reason.topic for reason in others)))
    steps = [
        ("Starting point", explanation.base, "Before anything is known"),
        *steps,
        (f"Score {explanation.score:.2f}", explanation.log_odds, "The sum of the steps above"),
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
            cliponaxis=False,
            increasing={"marker": {"color": SPAM}},
            decreasing={"marker": {"color": HAM}},
            totals={"marker": {"color": NEUTRAL}},
            connector={"line": {"color": NEUTRAL, "width": 1}},
        )
    )
    figure.update_yaxes(autorange="reversed").update_xaxes(title="Log-odds: ham ← 0 → spam")
    return framed(figure, height=70 + 30 * len(steps))
