"""Say when a month's scores are missing or old, and offer to mend it."""

import streamlit as st

from botsieve.models.clicks.basis import stale_months
from pages.widgets.jobs import begin, follow
from pages.widgets.session import current_workspace

SCORING = "Scoring"


def start_scoring(month: str | None = None) -> None:
    begin(SCORING, "botsieve.monthly:score_month", month=month)


def offer_scoring(month: str) -> None:
    workspace = current_workspace()
    if month not in stale_months(workspace):
        return
    job = follow(SCORING, show_result=False)
    if not (job and job.active):
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            st.markdown(
                "The clicks, the model or the rules have changed since this month was scored."
                if month in workspace.read().months("click_scores")
                else "This month has not been scored yet, so nothing is flagged."
            )
            allowed = workspace.may("score clicks")
            st.button("Score now", type="primary", on_click=start_scoring, disabled=not allowed)
