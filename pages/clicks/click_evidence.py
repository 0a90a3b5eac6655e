"""Why some clicks are suspect, in three tabs: the comparison, the log's lines, and the reasons."""

import pandas as pd
import streamlit as st

from botsieve.errors import BotsieveError
from botsieve.insight.case_facts import stores_hit
from botsieve.review.evidence import explanation_of_clicks, left_to_the_model, main_evidence
from botsieve.review.history import history
from botsieve.views.case import click_timeline, store_bars
from pages.clicks.facts import show_comparison, show_lines, visits_of
from pages.widgets.history import show_history
from pages.widgets.reasons import show_explanation
from pages.widgets.session import current_workspace, worded
from pages.widgets.text import plain
from pages.widgets.trail import NO_TOOLBAR, small_trail

_COMPARED, _LINES, _REASONS = "Beside ordinary visitors", "Lines of the log", "Reasons and timeline"


def show_evidence(
    month: str,
    clicks: pd.DataFrame,
    *,
    among: pd.DataFrame | None = None,
) -> None:
    """The timeline, stores, history and trail are of the clicks that they are `among`, if given."""
    among, visits = clicks if among is None else among, visits_of(clicks)
    names = [_REASONS, _COMPARED, _LINES] if visits else [_REASONS]
    if visits and visits.unit == "page":  # the log shows the whole visit, which says the most
        names = [_COMPARED, _LINES, _REASONS]
    _flags(clicks)
    tabs = st.tabs(names, key=f"evidence {names[0]}", on_change="rerun")
    name, tab = next((name, tab) for name, tab in zip(names, tabs, strict=True) if tab.open)
    with tab.container(gap="xxsmall"):
        if visits and name == _COMPARED:
            show_comparison(month, visits)
        elif visits and name == _LINES:
            show_lines(month, visits)
        else:
            _reasons_and_timeline(month, clicks, among)


def show_reasons(clicks: pd.DataFrame, key: str) -> None:
    """What the rules and spikes say, and then what the model says."""
    _flags(clicks)
    _model_reasons(clicks, key)


def _reasons_and_timeline(month: str, clicks: pd.DataFrame, among: pd.DataFrame) -> None:
    workspace = current_workspace()
    busiest = among[among["ip"] == among["ip"].mode()[0]]
    middle = busiest.iloc[len(busiest) // 2]
    user_id = middle["user_id"] if pd.notna(middle["user_id"]) else None

    left, right = (column.container(gap="xxsmall") for column in st.columns([1.3, 1], gap="medium"))
    with right:
        st.markdown("**Timeline**")
        timeline = click_timeline(among, month, workspace.read().site.time_zone)
        st.plotly_chart(timeline, key="timeline", config=NO_TOOLBAR)
        if among["store_id"].notna().any():
            st.markdown(worded("**Stores hit**"))
            bars = store_bars(stores_hit(workspace, among), others=worded("other stores"))
            st.plotly_chart(bars, key="stores", config=NO_TOOLBAR)
        sources = among["source_id"].dropna().unique()
        earlier = history(workspace, ips=among["ip"].unique(), user_id=user_id, sources=sources)
        st.markdown("**History**" + " :small[:gray[No decisions so far.]]" * earlier.empty)
        show_history(earlier, limit=2)
        small_trail(user_id, middle["ip"], around=middle["time"].to_pydatetime())
    with left:  # last, since it takes longest
        _model_reasons(clicks, "reasons")


def _flags(clicks: pd.DataFrame) -> None:
    place = st.empty()  # always there, so that the tabs below are not drawn anew
    if sentences := main_evidence(clicks["evidence"], limit=2):
        flags = (f":orange[:material/flag:] :small[{plain(line)}]" for line in sentences)
        place.markdown("  \n".join(flags))


def _model_reasons(clicks: pd.DataFrame, key: str) -> None:
    explained = left_to_the_model(clicks)
    if explained.empty:
        st.caption("The model did not flag this, so its score plays no part.")
        return
    try:
        with st.spinner("Working out the model's reasons"):
            explanation = explanation_of_clicks(current_workspace(), clicks)
    except BotsieveError as error:
        st.caption(plain(error))
        return
    if explanation is None:
        st.caption("Not scored yet, so the model has no opinion.")
        return
    if len(explained) < len(clicks):
        st.caption(f"The model flagged {len(explained):,} of these {len(clicks):,} clicks:")
    show_explanation(explanation, key=key, compact=True)
