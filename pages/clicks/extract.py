"""What a workspace that holds only an extract shows in place of the overview."""

import streamlit as st

from botsieve.views.overview import kept_by_day
from botsieve.workspace import Snapshot
from botsieve.workspace.extracts import daily_totals, extracted_from
from pages.widgets.text import link_to

_QUEUES = {
    "clicks": ("review", "Review the flagged clicks"),
    "requests": ("users", "Review the suspect users"),
}


def show_extract(snapshot: Snapshot) -> None:
    st.markdown(
        "These logs were scored on a cluster. Only their totals, the flagged sources and a few "
        "ordinary users came back, so pages that need all traffic are left out."
    )
    for table, rows in extracted_from(snapshot).items():
        page, action = _QUEUES[table]
        st.subheader(table.capitalize(), anchor=False)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.metric("Scored", f"{rows:,}", border=True)
            st.metric("Kept here", f"{snapshot.count(table):,}", border=True)
            link_to(page, label=action, icon=":material/arrow_forward:")
        st.plotly_chart(kept_by_day(daily_totals(snapshot, table)), key=table)
