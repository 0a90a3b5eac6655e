"""Say when scores are missing or old, and offer to mend it."""

from collections.abc import Callable

import streamlit as st

from botsieve.models.clicks.staleness import stale_months
from botsieve.models.users.staleness import stale_weeks
from botsieve.scoring import queue_users, score_month
from botsieve.workspace.jobs import SCORING
from pages.widgets.jobs import begin, follow
from pages.widgets.session import current_workspace, may


def start_scoring(month: str | None = None, work: Callable[..., str] = score_month) -> None:
    begin(SCORING, work, month=month)


def offer_scoring(
    why: str, month: str | None = None, work: Callable[..., str] = score_month
) -> None:
    """The button scores the month, or by default all that is out of date."""
    job = follow(SCORING, show_result=False)
    if not (job and job.active):
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            st.markdown(why)
            st.button(
                "Score now",
                icon=":material/play_arrow:",
                type="primary",
                on_click=start_scoring,
                args=[month, work],
                disabled=not may("score clicks"),
            )


def offer_if_stale(month: str) -> None:
    workspace = current_workspace()
    if month in stale_months(workspace):
        offer_scoring(
            "The clicks, the model or the rules have changed since this month was scored."
            if month in workspace.read().months("click_scores")
            else "This month has not been scored yet, so nothing is flagged."
        )


def offer_if_users_stale(month: str | None = None) -> bool:
    """Whether the users' scores, of the month or of any, are out of date."""
    workspace = current_workspace()
    weeks = stale_weeks(workspace, month) if workspace.read().count("user_scores") else []
    if weeks:
        offer_scoring(
            f"The users' scores are out of date from the week of {weeks[0]}. The requests, the "
            "model or its threshold have changed since the last scoring.",
            work=queue_users,
        )
    return bool(weeks)
