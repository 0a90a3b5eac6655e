"""Every action in the workspace, newest first."""

import streamlit as st

from botsieve.billing.ledger import open_books
from botsieve.insight.audit import audit_entries
from pages.widgets.billing import download_button, pick_format
from pages.widgets.session import current_workspace
from pages.widgets.text import dead_end

books = open_books(current_workspace(), None)
everything = audit_entries(books.snapshot)
if everything.empty:
    dead_end("Nothing has been done in this workspace yet.", "import_logs", "Import logs")

with st.container(horizontal=True, vertical_alignment="bottom"):
    actors = st.multiselect("Who", sorted(set(everything["actor"])), placeholder="Anyone")
    actions = st.multiselect("Action", sorted(set(everything["action"])), placeholder="Any")
    text = st.text_input("Search", placeholder="Any text")
    suffix = pick_format()
    download_button(books, "audit", suffix)

entries = audit_entries(books.snapshot, actors=actors, actions=actions, text=text)
st.dataframe(
    entries,
    column_config={
        "entry_id": st.column_config.NumberColumn("Entry", width=55),
        "time": st.column_config.DatetimeColumn("When", format="YYYY-MM-DD HH:mm:ss", width=145),
        "actor": st.column_config.TextColumn("Who", width=110),
        "action": st.column_config.TextColumn("Action", width=140),
        "summary": st.column_config.TextColumn("What was done", width=650),
    },
    hide_index=True,
    height="content" if len(entries) < 18 else 660,
)
st.caption(
    f"{len(entries):,} of {len(everything):,} entries, in {books.snapshot.site.time_zone} time. "
    "The download holds them all. Double-click a line to read it in full."
)
