"""Users in a table, and the search for one."""

import pandas as pd
import streamlit as st

from botsieve.review.user_queue import search_users
from pages.widgets.session import current_workspace
from pages.widgets.text import plain
from pages.widgets.trail import open_trail

_COLUMNS = {
    "user_id": st.column_config.TextColumn("User"),
    "score": st.column_config.ProgressColumn(
        "Score", min_value=0, max_value=1, format="%.2f", width=100, color="red"
    ),
    "pattern": st.column_config.TextColumn("Pattern", width=130),
    "top_reason": st.column_config.TextColumn("Top reason", width=400),
    "week": st.column_config.DateColumn(
        "Week of", format="D MMM YYYY", help="The user's highest-scored week."
    ),
    "requests": st.column_config.NumberColumn("Requests", format="localized"),
    "weeks": st.column_config.NumberColumn(
        "Weeks", help="How many of their weeks are in this list."
    ),
    "ip": st.column_config.TextColumn("Address"),
    "country": st.column_config.TextColumn("Country"),
}


def user_table(users: pd.DataFrame, key: str) -> None:
    """Each row has a button that opens the user's trail."""
    # The queue may have changed since it was drawn: a click means the row that was on screen.
    on_screen = st.session_state.get(f"{key} shown", users)
    st.session_state[f"{key} shown"] = users
    button = st.column_config.ButtonColumn("", key=key, type="tertiary", width=72, pinned=True)
    st.dataframe(
        users.assign(open=":material/route: Trail"),
        column_order=["open", *(name for name in _COLUMNS if name in users)],
        column_config=_COLUMNS | {"open": button},
        hide_index=True,
        placeholder="",
        height="content" if len(users) < 15 else 560,
    )
    if clicked := st.session_state.get(key):
        open_trail(on_screen["user_id"].iloc[clicked.row], on_screen["week"].iloc[clicked.row])


def search_box() -> str:
    typed = st.text_input(
        "Search",
        placeholder="User id or address",
        icon=":material/search:",
        type="search",
        width=300,
    )
    return typed.strip()


def search_results(text: str) -> None:
    found = search_users(current_workspace().read(), text)
    if found.empty:
        st.info(plain(f"No user id holds “{text}”, and nobody made requests from that address."))
        return
    st.caption("The closest matches from all months, flagged or not.")
    user_table(found, "found user")
