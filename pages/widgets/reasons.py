"""An explanation, for clicks and users alike."""

import streamlit as st

from botsieve.models.explanation import Explanation
from botsieve.views.waterfall import waterfall
from pages.widgets.text import plain


def show_explanation(
    explanation: Explanation, *, key: str = "explanation", sentences: int = 4, compact: bool = False
) -> None:
    """The top reasons as sentences, above the waterfall."""
    lines = [
        (
            ":red[:material/arrow_upward:]"
            if reason.log_odds > 0
            else ":blue[:material/arrow_downward:]"
        )
        + (f" :small[{plain(reason.sentence)}]" if compact else f" {plain(reason.sentence)}")
        for reason in explanation.telling[:sentences]
    ]
    st.markdown("  \n".join(lines) or ":small[:gray[Nothing differs much from what is typical.]]")
    steps = waterfall(explanation, topics=4 if compact else 6)
    if compact:
        steps.update_layout(height=215).update_xaxes(title_standoff=8)
    st.plotly_chart(steps, key=key, config={"displayModeBar": False})
    mean = f", averaged over {explanation.rows} clicks" * (explanation.rows > 1)
    st.caption(plain(f"SHAP values of model {explanation.model_id}{mean}."))
