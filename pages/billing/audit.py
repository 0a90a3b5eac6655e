"""Every action in the workspace, newest first."""

import pandas as pd
import streamlit as st

from botsieve.billing.ledger import open_books
from botsieve.insight.audit import audit_entries
from pages.widgets.billing import download_button, pick_format
from pages.widgets.session import current_workspace
from pages.widgets.text import dead_end, plain

PER_PAGE = 25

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
pages = -(-len(entries) // PER_PAGE)
page = st.pagination(pages, key=f"page of {pages}") if pages > 1 else 1
shown = entries.iloc[PER_PAGE * (page - 1) : PER_PAGE * page]
# A grid would cut each entry off at its first line. The time is kept from wrapping.
st.table(
    pd.DataFrame(
        {
            "Entry": shown["entry_id"].astype(str),
            "When": shown["time"].dt.strftime("%Y\u2011%m\u2011%d\xa0%H:%M:%S"),
            "Who": shown["actor"].map(plain),
            "Action": shown["action"],
            "What was done": shown["summary"].map(plain),
        }
    ),
    border="horizontal",
    hide_index=True,
    hide_header=False,
)
st.caption(
    f"{len(entries):,} of {len(everything):,} entries, in {books.snapshot.site.time_zone} time. "
    "The download holds them all."
)
