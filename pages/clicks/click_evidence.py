"""Why some clicks are suspect, on one screen: reasons, history, timeline, stores and trail."""

import pandas as pd
import streamlit as st

from botsieve.errors import BotsieveError
from botsieve.insight.case_facts import stores_hit
from botsieve.review.evidence import explanation_of_clicks, left_to_the_model, main_evidence
from botsieve.review.history import history
from botsieve.views.case import click_timeline, store_bars
from pages.widgets.deciding import show_history
from pages.widgets.reasons import show_explanation
from pages.widgets.session import current_workspace
from pages.widgets.text import plain
from pages.widgets.trail import NO_TOOLBAR, small_trail


def show_evidence(
    month: str,
    clicks: pd.DataFrame,
    *,
    among: pd.DataFrame | None = None,
) -> None:
    """The reasons are for `clicks`. The rest is for the clicks that they are `among`, if given."""
    workspace, among = current_workspace(), clicks if among is None else among
    busiest = among[among["ip"] == among["ip"].mode()[0]]
    middle = busiest.iloc[len(busiest) // 2]
    user_id = middle["user_id"] if pd.notna(middle["user_id"]) else None

    left, right = (column.container(gap="xxsmall") for column in st.columns([1.3, 1], gap="medium"))
    with right:
        st.markdown("**Timeline**")
        timeline = click_timeline(among, month, workspace.read().site.time_zone)
        st.plotly_chart(timeline, key="timeline", config=NO_TOOLBAR)
        if among["store_id"].notna().any():
            st.markdown("**Stores hit**")
            bars = store_bars(stores_hit(workspace, among))
            st.plotly_chart(bars, key="stores", config=NO_TOOLBAR)
        sources = among["source_id"].dropna().unique()
        earlier = history(workspace, ips=among["ip"].unique(), user_id=user_id, sources=sources)
        st.markdown("**History**" + " :small[:gray[No decisions so far.]]" * earlier.empty)
        show_history(earlier, limit=2)
        small_trail(user_id, middle["ip"], around=middle["time"].to_pydatetime())
    with left:  # last, since it takes longest
        st.markdown("**Reasons**")
        show_reasons(clicks)


def show_reasons(clicks: pd.DataFrame, key: str = "reasons") -> None:
    """What the rules and spikes say, and then what the model says."""
    if sentences := main_evidence(clicks["evidence"], limit=2):
        flags = (f":orange[:material/flag:] :small[{plain(line)}]" for line in sentences)
        st.markdown("  \n".join(flags))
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
    show_explanation(explanation, key=key, sentences=4 - len(sentences), compact=True)
