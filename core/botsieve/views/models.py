"""Charts that show how good a model is, and what it leans on."""

import pandas as pd
import plotly.graph_objects as go

from botsieve.models.quality.comparison import Comparison
from botsieve.models.quality.evaluation import ALL, UNSEEN
from botsieve.models.quality.metrics import Figures
from botsieve.views.theme import ACCENT, NEUTRAL, framed, label

_UNIT = [0, 1.02]


def precision_recall(comparison: Comparison) -> go.Figure:
    lines = [
        go.Scatter(
            name=model.model_id, x=model.curves.recall, y=model.curves.precision, mode="lines"
        )
        for model in comparison.models
    ]
    return _square(lines, "Recall", "Precision")


def calibration(comparison: Comparison) -> go.Figure:
    lines = [
        go.Scatter(name=model.model_id, x=model.curves.mean_score, y=model.curves.share_spam)
        for model in comparison.models
    ]
    figure = _square(lines, "Score", "Share that is spam").update_traces(mode="lines+markers")
    return figure.add_shape(
        type="line", x0=0, y0=0, x1=1, y1=1, line={"color": NEUTRAL, "dash": "dot"}
    )


def f1_by_month(comparison: Comparison) -> go.Figure:
    bars = []
    for model in comparison.models:
        months = [part for part in model.slices if part.name not in (ALL, UNSEEN)]
        f1 = [part.figures.f1 for part in months]
        spans = [part.intervals.get("f1", (part.figures.f1,) * 2) for part in months]
        error = {
            "array": [high - value for value, (_, high) in zip(f1, spans, strict=True)],
            "arrayminus": [value - low for value, (low, _) in zip(f1, spans, strict=True)],
            "color": NEUTRAL,
        }
        bars.append(
            go.Bar(name=model.model_id, x=[part.name for part in months], y=f1, error_y=error)
        )
    return framed(
        go.Figure(bars).update_xaxes(type="category").update_yaxes(title="F1", range=_UNIT)
    )


def confusion_matrix(figures: Figures) -> pd.DataFrame:
    missed, wrong = figures.positives - figures.found, figures.flagged - figures.found
    return pd.DataFrame(
        {
            "Flagged": [figures.found, wrong],
            "Not flagged": [missed, figures.rows - figures.flagged - missed],
        },
        index=["Labelled spam", "Labelled valid"],
    )


def learning_curve(losses: list[float]) -> go.Figure:
    line = go.Scatter(x=list(range(1, len(losses) + 1)), y=losses, line={"color": ACCENT})
    figure = go.Figure(line).update_xaxes(title="Trees, or rounds of training")
    return framed(figure.update_yaxes(title="Loss on held-out days", rangemode="tozero"), 240)


def ranking(sizes: "pd.Series[float]", limit: int = 12) -> go.Figure:
    top = sizes.head(limit)[::-1]
    bars = go.Bar(
        x=top, y=[label(name) for name in top.index], orientation="h", marker_color=ACCENT
    )
    return framed(go.Figure(bars).update_xaxes(title="Mean size of the SHAP value"), 340)


def dependence(values: "pd.Series[float]", added: "pd.Series[float]") -> go.Figure:
    points = go.Scatter(x=values, y=added, mode="markers", marker={"color": ACCENT, "opacity": 0.5})
    figure = go.Figure(points).update_yaxes(title="Weight towards spam")
    wide = values.min() > 0 and values.max() > 100 * values.min()
    return framed(figure.update_xaxes(title=label(values.name), type="log" if wide else "linear"))


def _square(lines: list[go.Scatter], across: str, up: str) -> go.Figure:
    figure = go.Figure(lines).update_xaxes(title=across, range=_UNIT)
    return framed(figure.update_yaxes(title=up, range=_UNIT))
