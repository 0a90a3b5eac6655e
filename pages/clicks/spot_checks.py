"""Unflagged clicks drawn at random, one at a time, and the estimate that they give."""

import streamlit as st

from botsieve.filters.terms import equal
from botsieve.review.search import find_clicks
from botsieve.review.spot_checks import SpotCheck, spot_check
from botsieve.wording import counted
from botsieve.workspace.period import local_time
from pages.clicks.click_evidence import show_evidence
from pages.clicks.click_table import clicks_bar, stake
from pages.clicks.facts import show_facts
from pages.widgets.deciding import show_notice, undo_button
from pages.widgets.session import current_workspace
from pages.widgets.text import plain


def review_spot_checks(month: str) -> None:
    workspace = current_workspace()
    check = spot_check(workspace, month)
    left, right = st.columns([1, 3.4], gap="medium")
    with left:
        _estimate(check)
    with right.container(gap="xsmall"):
        waiting = check.clicks[check.clicks["verdict"].isna()].head(1)
        if waiting.empty:
            st.subheader("Nothing left to check", anchor=False)
            undo_button()
            show_notice()
            return
        click = waiting.iloc[0]
        when = local_time(click["time"].to_pydatetime(), workspace.read().site.time_zone)
        around = find_clicks(workspace, month, equal("ip", click["ip"]))
        facts = click[["store_name", "product", "host", "country"]].dropna()
        title = f"{click['ip']} on {when.day} {when:%B at %H:%M}"
        with st.container(gap=None):
            st.subheader(plain(title), anchor=False)
            show_facts(waiting)
            st.markdown(
                f"{' · '.join([f'**{stake(waiting)}**', *map(plain, facts)])}  \n:small[:gray["
                f"This address made {counted(len(around), 'click')} in the month.]]"
            )
        clicks_bar(
            f"{month} {click['click_id']}",
            waiting,
            lambda _: f"Spot check of {title}",
            default_reason="found in a spot check",
        )
        show_evidence(month, waiting, among=around)


def _estimate(check: SpotCheck) -> None:
    drawn, missed = len(check.clicks), check.missed()
    with st.container(border=True):
        st.progress(check.checked / max(drawn, 1), f"{check.checked} of {drawn} checked")
        st.metric("Spam clicks missed", f"About {missed.estimate:,}" if missed else "Unknown")
        if missed:
            st.markdown(f"Between {missed.low:,} and {missed.high:,}, with 95% confidence.")
            st.caption(
                f"You found {check.spam} in {check.checked}, drawn at random from "
                f"{check.population:,} unflagged clicks. More checks narrow the interval."
            )
        else:
            st.caption(
                f"These clicks are drawn at random from the {check.population:,} that nothing "
                "flagged. Your verdicts on them tell how much spam the queue misses."
            )
