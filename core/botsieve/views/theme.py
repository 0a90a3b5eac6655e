"""The colours and the frame that all charts share. They read on light and dark pages alike."""

import html

import plotly.graph_objects as go

SPAM = "#e4572e"
FLAGGED = "#f0a202"
HAM = "#3a86c8"
NEUTRAL = "#9aa5b1"
WEIGHTY = "#c2189b"
ACCENT = "#0f8b8d"


def framed(figure: go.Figure, height: int = 280) -> go.Figure:
    return figure.update_layout(
        height=height,
        margin={"l": 0, "r": 8, "t": 8, "b": 0},
        legend={"orientation": "h", "yanchor": "bottom", "y": 1.02, "x": 0, "title": None},
    )


def label(text: object) -> str:
    """Plotly reads tags in its labels; this keeps a user's text as it was written."""
    return html.escape(str(text), quote=False)
